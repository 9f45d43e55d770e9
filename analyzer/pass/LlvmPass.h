// LLVM's own lowering of the matrix intrinsics.

#pragma once

#include "lowering/support/Options.h"

#include "llvm/IR/PassManager.h"

namespace matlens {

/// The pass takes the layout from a global option, which is also how clang
/// passes -fmatrix-memory-layout on.
Layout layoutOfLlvm();
void setLayoutOfLlvm(Layout Order);

void runLlvmPass(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                 Layout Order);

} // namespace matlens
