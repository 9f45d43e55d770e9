// Enlarges one size in all matrices of a function, as a user would in the
// matrices' types.

#pragma once

#include "lowering/support/Options.h"

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

/// The result is for counting, not for running. A function of the same name
/// replaces \p F. Fails where the code depends on the old size, as it does if
/// it reads a matrix under two shapes.
llvm::Error padSize(llvm::Function &F, Layout Order, unsigned From,
                    unsigned To);

} // namespace matlens
