// Tells from a source's text which functions it may define, so that a few files
// can be counted without compiling their whole project.

#pragma once

#include "llvm/ADT/StringSet.h"

namespace matlens {

/// The words that stand before parameters and a body, and `operator`. It misses
/// a name that a macro puts together.
llvm::StringSet<> findDefinedNames(const std::string &Path);

/// The word by which that finds the definition of a symbol.
std::string definedNameOf(llvm::StringRef Symbol);

} // namespace matlens
