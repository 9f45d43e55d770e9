// The scalars that steer a function's branches, and what is known of them at
// one moment of a call.

#pragma once

#include "analyzer/count/BlockRuns.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm {
class BasicBlock;
class Constant;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace matlens {

/// A number, or an offset from a pointer whose address nobody knows.
struct Known {
  llvm::Constant *Number = nullptr;
  const llvm::Value *Base = nullptr;

  explicit operator bool() const { return Number; }
  bool operator==(const Known &) const = default;
};

/// The value that a terminator chooses its successor by, or null.
llvm::Value *conditionOf(const llvm::Instruction &Terminator);
/// Whether the result follows from the operands alone.
bool isArithmetic(const llvm::Value &V);

class ControlValues {
public:
  ControlValues(llvm::Function &F, const Factors &Summed);

  /// Whether the counter multiplies by the value.
  bool weighs(const llvm::Value &V) const { return Weights.contains(&V); }

  bool steers(const llvm::Value &V) const { return Steering.contains(&V); }
  Known of(llvm::Value *V) const;
  void set(const llvm::Value &V, Known K) { Current[&V] = K; }
  /// Gives a parameter or a loaded value one number for the whole call.
  void pin(const llvm::Value &V, int64_t Number);
  bool isPinned(const llvm::Value &V) const { return Pinned.contains(&V); }

  /// Computes the block's steering values, except its phis.
  void evaluate(const llvm::BasicBlock &Block);
  void forget(const llvm::BasicBlock &Block);

private:
  Known compute(llvm::Instruction &I) const;
  Known computeWithPointers(llvm::Instruction &I,
                            llvm::ArrayRef<Known> Operands) const;

  llvm::Function &F;
  llvm::DenseSet<const llvm::Value *> Steering, Weights;
  llvm::DenseMap<const llvm::BasicBlock *, std::vector<llvm::Instruction *>>
      ByBlock;
  llvm::DenseMap<const llvm::Value *, Known> Current, Pinned;
};

} // namespace matlens
