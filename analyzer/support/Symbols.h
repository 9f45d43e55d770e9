// The names of functions, and the globs that select them.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace matlens {

/// Demangled, and without its return type and parameters.
std::string shortName(llvm::StringRef Symbol);

/// By symbol, by full name, or by short name. No glob at all selects every
/// function.
bool isSelected(llvm::StringRef Symbol, llvm::ArrayRef<std::string> Globs);

} // namespace matlens
