// What happens to a function between the engine and LLVM's optimizer. Like the
// work of a back end, it is not counted.

#pragma once

#include "lowering/support/Options.h"

#include "llvm/IR/PassManager.h"

namespace matlens {

/// \p F still has the engine's tags.
void finishLowering(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                    Layout Order);

} // namespace matlens
