// What a file's compilation depends on in the file system, and whether that has
// changed.

#pragma once

#include "analyzer/driver/Bundle.h"
#include "analyzer/support/Reads.h"

#include "llvm/ADT/StringSet.h"

#include <chrono>

namespace matlens {

struct Dependencies {
  /// The files that were read, and those of them that are not the system's.
  std::vector<std::string> Files, OwnFiles;
  /// A header of one of these names that comes or goes in one of these folders
  /// may take the place of one that was read.
  std::vector<std::string> Folders, Names;

  static Dependencies from(const ReadLog &Log);

  void write(std::string &Parts) const;
  static Dependencies read(const Bundle &Parts);
};

/// Looks at each file and each folder once.
class FileStates {
public:
  const std::string &digestOfFile(const std::string &Path);
  std::string digestOfAll(const Dependencies &Needed);
  /// False if one of the files is a pipe, or has been written since this object
  /// was made, so that its digest may not be that of what was compiled.
  bool areSteady(const Dependencies &Needed) const;

private:
  bool has(const std::string &Folder, llvm::StringRef Name);

  std::chrono::system_clock::time_point Start =
      std::chrono::system_clock::now();
  llvm::StringMap<std::string> Digests;
  llvm::StringMap<llvm::StringSet<>> Listings;
  llvm::StringMap<bool> Exists;
};

} // namespace matlens
