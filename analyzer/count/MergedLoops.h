// LLVM's last clean-up may let a loop and the one inside it share a header. The
// walk needs them apart, since it counts and assumes for each loop.

#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

/// Adds only blocks that do no work.
void separateMergedLoops(llvm::Function &F);

} // namespace matlens
