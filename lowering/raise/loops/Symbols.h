// The nodes of a nest need sizes and addresses that no instruction computes
// yet, and a place for their code. Symbols stand for both, outside the
// function, until the nest gets its guard.

#pragma once

#include "lowering/raise/loops/Nest.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/BasicBlock.h"

namespace matlens::loops {

class Symbols {
public:
  /// A local that holds what code after the nest reads as \p Of.
  struct Result {
    llvm::Instruction *Of;

    auto operator<=>(const Result &) const = default;
  };
  using Meaning = std::variant<const llvm::SCEV *, llvm::Value *, Result>;

  explicit Symbols(llvm::LLVMContext &Context);

  /// A constant or a parameter stands for itself.
  llvm::Value *of(const llvm::SCEV *S);
  llvm::Value *of(llvm::Value *V);
  llvm::Value *of(Result Local);

  /// In the order in which they were asked for.
  llvm::MapVector<Meaning, llvm::Value *, std::map<Meaning, unsigned>> All;
  /// Holds the two anchors.
  std::unique_ptr<llvm::BasicBlock> Block;
  /// Splats go in front of the one, and all other code in front of the other.
  llvm::Instruction *SplatAnchor, *Anchor;

private:
  llvm::Value *symbolFor(Meaning Own, llvm::Type *Ty);

  std::vector<llvm::unique_value> Owned;
};

} // namespace matlens::loops
