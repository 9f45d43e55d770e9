// The bundles of a project's files, and which of them defines which function.
// They wait in a file without a name between the two phases, so that a project
// need not fit in memory.

#pragma once

#include "analyzer/driver/Bundle.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstdio>
#include <map>

namespace matlens {

struct TranslationUnit;

class ProjectCode {
public:
  llvm::Error add(const TranslationUnit &U, llvm::StringRef Bytes);
  /// The functions that a file calls, and that none so far defines.
  std::vector<llvm::StringRef> missingCallees() const;

  /// Empty if the unit has none.
  const Bundle &bundleOf(const TranslationUnit &U);
  /// For calls in \p From.
  Linker linkerFor(const TranslationUnit &From);

private:
  struct Stored {
    uint64_t Offset = 0, Size = 0;
    std::unique_ptr<llvm::MemoryBuffer> Bytes;
    Bundle Parts;
    llvm::StringMap<std::unique_ptr<llvm::Module>> Modules;
  };
  const TranslationUnit *definerOf(llvm::StringRef Symbol,
                                   const TranslationUnit &From) const;

  std::unique_ptr<FILE, int (*)(FILE *)> Store{std::tmpfile(), std::fclose};
  uint64_t End = 0;
  llvm::LLVMContext Context;
  std::map<const TranslationUnit *, Stored> Units;
  llvm::StringMap<llvm::SmallVector<const TranslationUnit *, 1>> Definers;
  llvm::StringSet<> Needed;
};

} // namespace matlens
