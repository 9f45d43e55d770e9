// One function of a module, for work that would be wasted on the rest.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

struct Input;

/// Removes all that the function does not need, and exports it.
llvm::Function &keepOnly(Input &In, llvm::StringRef Symbol);

} // namespace matlens
