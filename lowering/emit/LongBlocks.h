// Several of LLVM's passes take time with the square of a block's length.

#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

/// Cuts very long runs of emitted code into blocks that LLVM will not join
/// again. It adds no machine instruction.
void cutLongBlocks(llvm::Function &F);

} // namespace matlens
