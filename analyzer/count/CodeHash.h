// Hashes code by its structure. Names of locals, debug info and the order of
// functions in a file play no part, so the hash is the same in every checkout.

#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

#include <vector>

namespace llvm {
class Constant;
class Function;
class Instruction;
class MDNode;
class Type;
class Value;
} // namespace llvm

namespace matlens {

class CodeHash {
public:
  void add(uint64_t Number) { Words.push_back(Number); }
  void add(llvm::StringRef Text);
  void add(const llvm::Type &Ty);
  /// A local value counts as the place at which this hash first met it.
  void add(const llvm::Value &Operand);
  /// What it does, without its operands.
  void addOperation(const llvm::Instruction &I);
  /// The texts and numbers in it, such as those of a loop's pragmas.
  void addHints(const llvm::MDNode &Node);
  void addBody(const llvm::Function &F);

  uint64_t value() const;
  /// The functions that were among the operands, or in their initializers.
  llvm::ArrayRef<const llvm::Function *> functions() const {
    return Functions.getArrayRef();
  }

private:
  void addConstant(const llvm::Constant &C);
  /// True the first time.
  bool addLocal(const llvm::Value &V);

  std::vector<uint64_t> Words;
  llvm::DenseMap<const llvm::Value *, unsigned> Locals;
  llvm::SetVector<const llvm::Function *> Functions;
};

} // namespace matlens
