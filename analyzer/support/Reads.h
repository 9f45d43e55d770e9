// Finds out which files a run reads, so that it neither overwrites one nor
// keeps a result that has gone stale. Most reading happens in children, and
// only clang knows which headers a source includes, so the command line cannot
// tell.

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

/// The folders in which clang looks for headers, and those of the system.
void noteSearch(llvm::ArrayRef<std::string> Folders,
                llvm::ArrayRef<std::string> SystemFolders);

/// The paths are absolute, but otherwise as they were spelled.
struct ReadLog {
  std::vector<std::string> Files, Folders, SystemFolders;
};
/// Runs \p Work, and gives what this process has noted meanwhile.
ReadLog logReads(llvm::function_ref<void()> Work);

} // namespace matlens
