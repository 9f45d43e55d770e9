// Keeps the unused lanes of a register from raising floating-point exceptions.

#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

/// Works on the tagged instructions of \p F.
void fillSpareLanes(llvm::Function &F);

} // namespace matlens
