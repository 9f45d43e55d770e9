// Finds out whether a run reads a file that it is about to write. Most reading
// happens in children, and only clang knows which headers a source includes, so
// this cannot be told from the command line.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"

namespace matlens {

/// From now on, takes note when this process or a descendant reads one of these
/// files, under whatever name.
void watchReadsOf(llvm::ArrayRef<std::string> Paths);

/// For whatever opens a file that the user has named, directly or not.
void noteRead(const llvm::Twine &Path);

bool wasRead(const llvm::Twine &Path);

} // namespace matlens
