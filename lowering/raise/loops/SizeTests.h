// The branches of a guard that only keep new code from sizes at which it would
// not gain.

#pragma once

namespace llvm {
class BranchInst;
class Function;
} // namespace llvm

namespace matlens {

/// \p Test leads to the original loops by its first successor.
void markAsSizeTest(llvm::BranchInst &Test);

/// Lets the new code run at all sizes.
void dropSizeTests(llvm::Function &F);

} // namespace matlens
