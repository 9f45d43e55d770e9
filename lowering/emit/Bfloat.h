// Spells out bfloat arithmetic for machines that have no instruction for it.

#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

/// Computes in float, so that bfloat is only ever moved.
void expandBfloat(llvm::Function &F);
/// For a CPU: only where the engine's code rounds floats to it.
void expandRoundingToBfloat(llvm::Function &F);

} // namespace matlens
