// The bundles of a project's files, and which of them defines which function.
// A bundle waits in the cache or in a file without a name, so that a project
// need not fit in memory.

#pragma once

#include "analyzer/driver/Cache.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"

#include <cstdio>
#include <map>

namespace matlens {

struct TranslationUnit;

class ProjectCode {
public:
  explicit ProjectCode(const Cache &Kept) : Kept(Kept) {}

  /// \p Symbols has the lists of names of the unit's bundle. \p Key is that of
  /// the bundle in the cache; without a cache, any that no other has.
  void declare(const TranslationUnit &U, const std::string &Key,
               const Bundle &Symbols);
  /// For one that has just been compiled.
  llvm::Error keep(const TranslationUnit &U, llvm::StringRef Bytes);
  /// The same in a child, where \p Bytes outlive this object.
  void lend(const TranslationUnit &U, llvm::StringRef Bytes);

  /// The functions that a file expects, and that none so far defines.
  std::vector<llvm::StringRef> missingCallees() const;
  bool hasCalleesOf(const TranslationUnit &U) const;
  /// The unit, and all whose code its calls may lead to.
  std::vector<const TranslationUnit *> reachOf(const TranslationUnit &U) const;
  const std::string &keyOf(const TranslationUnit &U) const {
    return Units.at(&U).Key;
  }

  /// The cache may have lost it.
  bool hasBundleOf(const TranslationUnit &U) {
    return Units[&U].Size != 0 || !bundleOf(U).empty();
  }
  /// Empty if the unit has none.
  const Bundle &bundleOf(const TranslationUnit &U);
  /// For calls in \p From.
  Linker linkerFor(const TranslationUnit &From);

private:
  struct Stored {
    std::string Key;
    std::string Needs, Expects;
    uint64_t Offset = 0, Size = 0;
    Cache::Entry Loaded;
    llvm::StringMap<std::unique_ptr<llvm::Module>> Modules;
  };
  const TranslationUnit *definerOf(llvm::StringRef Symbol,
                                   const TranslationUnit &From) const;

  const Cache &Kept;
  std::unique_ptr<FILE, int (*)(FILE *)> Store{std::tmpfile(), std::fclose};
  uint64_t End = 0;
  llvm::LLVMContext Context;
  std::map<const TranslationUnit *, Stored> Units;
  llvm::StringMap<llvm::SmallVector<const TranslationUnit *, 1>> Definers;
};

} // namespace matlens
