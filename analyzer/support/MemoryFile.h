// A file that lives in memory, and so cannot be left behind. Unlike a pipe, it
// needs no reader while a child writes to it.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace matlens {

class MemoryFile {
public:
  explicit MemoryFile(llvm::StringRef Contents = "");
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile();

  /// Negative if the file could not be made.
  int descriptor() const { return File; }
  /// By which any descendant of the process that made it can open it.
  std::string path() const;
  std::string read() const;

private:
  int File, Owner;
};

} // namespace matlens
