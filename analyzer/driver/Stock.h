// Target `stock`: LLVM's own matrix pass, counted with our counter. The pass
// can abort, run for minutes and sets a global option, so these belong in a
// child.

#pragma once

#include "analyzer/count/BlockRuns.h"
#include "analyzer/report/Report.h"
#include "lowering/support/Options.h"

#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace matlens {

/// Makes the pass follow the options' layout, `contract` and `reassoc`.
void prepareForStockPass(llvm::Function &F, const Options &Opts);

/// Fails if the pass leaves invalid IR.
llvm::Error runStockPass(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                         const Options &Opts);

/// A function without matrix data gives no nodes.
llvm::Expected<report::Lowering>
runStockPassAndCount(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                     const Options &Opts, const CountedCall &Call);

} // namespace matlens
