// The functions that a walk may enter: those of one module, and those that
// other files of the project define.

#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

#include <functional>
#include <memory>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace matlens {

namespace walk {
struct Program;
} // namespace walk

class CodeBase {
public:
  /// Gives the definition of a symbol, or null.
  using Finder = std::function<const llvm::Function *(llvm::StringRef)>;

  /// A function of \p Home must not change once a walk has entered it. Calls in
  /// a copy of the module lead to the functions of \p Home too.
  explicit CodeBase(const llvm::Module &Home, Finder Elsewhere = {})
      : Home(&Home), Elsewhere(std::move(Elsewhere)) {}

  /// Null if there is none.
  const llvm::Function *definitionOf(const llvm::Function &F) const;
  std::shared_ptr<const walk::Program> programOf(const llvm::Function &F);
  /// A hash of \p F and of all the functions that it can reach.
  uint64_t hashOfReach(const llvm::Function &F);

  /// Until the next call, \p Changed stands for the function of its name. It is
  /// read as it is now, and may be null.
  void substitute(const llvm::Function *Changed);

private:
  const llvm::Module *Home;
  Finder Elsewhere;
  const llvm::Function *Substitute = nullptr;
  llvm::DenseMap<const llvm::Function *, std::shared_ptr<const walk::Program>>
      Programs;
  struct Hashed {
    uint64_t Body = 0;
    /// Null for one without a definition.
    std::vector<const llvm::Function *> Mentioned;
  };
  llvm::DenseMap<const llvm::Function *, Hashed> Hashes;
};

} // namespace matlens
