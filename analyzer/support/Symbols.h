// The globs that select functions.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace matlens {

/// By symbol, by full name, or by short name. No glob at all selects every
/// function.
bool isSelected(llvm::StringRef Symbol, llvm::ArrayRef<std::string> Globs);

/// The glob that matches only this text.
std::string globFor(llvm::StringRef Text);

} // namespace matlens
