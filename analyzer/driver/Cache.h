// A folder of entries that runs of matlens share. An entry is written whole or
// not at all, and one that is damaged reads as missing.

#pragma once

#include "analyzer/driver/Bundle.h"

#include "llvm/Support/MemoryBuffer.h"

namespace matlens {

/// A hash of \p Parts, as a name.
std::string digestOf(llvm::ArrayRef<std::string> Parts);

class Cache {
public:
  /// It stays off if its folder cannot be made.
  explicit Cache(bool IsWanted);
  Cache(const Cache &) = delete;
  Cache &operator=(const Cache &) = delete;
  /// Drops the entries that were used least lately, if it has grown too large.
  ~Cache();

  explicit operator bool() const { return !Folder.empty(); }

  struct Entry {
    std::unique_ptr<llvm::MemoryBuffer> Bytes;
    Bundle Parts;
  };
  std::optional<Entry> load(const std::string &Key) const;
  /// \p Parts come from addPart().
  void store(const std::string &Key, llvm::StringRef Parts);

private:
  std::string Folder;
  bool HasGrown = false;
};

} // namespace matlens
