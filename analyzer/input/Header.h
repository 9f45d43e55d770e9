// A header as an input. Nothing calls its inline functions, so clang is told to
// emit all that it sees, and those of other headers are dropped again.

#pragma once

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace matlens {

/// "c" or "c++". For a .h, its text tells.
std::string languageOfHeader(const std::string &Path);

/// Makes the functions that \p Path defines stay through the optimizer.
void keepFunctionsOf(const std::string &Path, llvm::Module &M);

} // namespace matlens
