// Refuses matrix code that has no meaning. It is safe on IR that has not been
// verified, and says more about matrix intrinsics than LLVM's verifier does.

#pragma once

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

/// 4096 x 4096.
inline constexpr uint64_t MaxMatrixElements = uint64_t{1} << 24;

llvm::Error validateMatrixCode(const llvm::Function &F);

} // namespace matlens
