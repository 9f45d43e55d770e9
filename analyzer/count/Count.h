// The counter: walks tagged IR and fills in every figure of a report.

#pragma once

#include "analyzer/report/Report.h"
#include "analyzer/support/Parameters.h"
#include "lowering/Lower.h"

namespace matlens {

/// \p Out has its nodes and subprograms already.
void countFunction(llvm::Function &F, const Machine &Cpu,
                   const ParameterValues &Parameters, report::Lowering &Out);

/// Lowers \p F with the engine and reports on what that emitted. A function
/// without matrix data gives nothing. Files are as the IR names them.
llvm::Expected<std::optional<report::Lowering>>
lowerAndCount(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
              const Options &Opts, const ParameterValues &Parameters);

} // namespace matlens
