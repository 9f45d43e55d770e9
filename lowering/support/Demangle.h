// From a symbol to the name that the source has for it.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace matlens {

/// With its parameters. Unlike LLVM's demangler, it knows clang's matrix types.
std::string demangled(llvm::StringRef Symbol);
/// "linalg::square" for `linalg::square(Mat<4, 4> const&)`.
std::string shortName(llvm::StringRef Symbol);

} // namespace matlens
