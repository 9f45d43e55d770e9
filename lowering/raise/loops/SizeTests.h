// The branches of a guard that only keep new code from sizes at which it would
// not gain.

#pragma once

#include "llvm/IR/PassManager.h"

namespace llvm {
class BranchInst;
} // namespace llvm

namespace matlens {

/// \p Test leads to the original loops by its first successor. It \p Changes if
/// a size follows the counter of a loop around it.
void markAsSizeTest(llvm::BranchInst &Test, bool Changes);

/// A loop around tests that change gets a copy without them, which runs when it
/// has few iterations. So a small solver pays for one test, not for many.
void spareShortLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Lets the new code run at all sizes.
void dropSizeTests(llvm::Function &F);

} // namespace matlens
