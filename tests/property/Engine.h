// Lowers a function outside any pipeline. Only this file needs the pass
// builder.

#pragma once

#include "analyzer/report/Report.h"
#include "tests/property/Program.h"

namespace matlens::property {

/// F is a copy of P's function.
llvm::Expected<report::Lowering> lowerWithEngine(llvm::Function &F,
                                                 const Program &P);
void lowerWithLLVM(llvm::Function &F);

} // namespace matlens::property
