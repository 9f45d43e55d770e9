// An IRBuilder that tags what it creates, and makes counted loops.

#pragma once

#include "lowering/Tags.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/NoFolder.h"

namespace matlens {

/// A row or column number: Variable + Offset.
struct Index {
  uint64_t Offset = 0;
  /// An i64, or null.
  llvm::Value *Variable = nullptr;
  /// Variable is a multiple of this.
  uint64_t Step = 1;

  Index operator+(uint64_t More) const {
    return {Offset + More, Variable, Step};
  }
};

/// A rectangle of a matrix.
struct Window {
  Index Row, Column;
  Shape Size;

  Window transposed() const { return {Column, Row, Size.transposed()}; }
};

using Values = llvm::SmallVector<llvm::Value *>;

/// It folds nothing, so that the plan and the counts describe the same code.
class Builder
    : public llvm::IRBuilder<llvm::NoFolder, llvm::IRBuilderCallbackInserter> {
public:
  Builder(llvm::Function &F, const Graph &G);

  /// For its lifetime, new code belongs to a node and has its location.
  class [[nodiscard]] Scope {
  public:
    Scope(Builder &B, Tag T);
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    Builder &B;
    Tag OuterTag;
    llvm::DebugLoc OuterLocation;
    llvm::FastMathFlags OuterFlags;
  };
  Scope forNode(NodeId Id) { return {*this, {Id, false, Current.OnOverlap}}; }

  /// Builds at the same place without tags: for addresses and loop control.
  llvm::IRBuilder<> untagged();
  void moveTo(llvm::Instruction *Before);

  /// Runs \p Body for the indices 0, Step, ... of \p Trips iterations, passing
  /// each one's results to the next. Fewer than two make no loop.
  Values repeat(uint64_t Trips, uint64_t Step, Values Carried,
                llvm::function_ref<Values(Index, Values)> Body);

  /// Covers \p Space with tiles. Ragged edges get smaller ones of their own.
  void forEachTile(Shape Space, Shape Tile,
                   llvm::function_ref<void(const Window &)> Body);

  /// The branch carries the current tag.
  void when(llvm::Value *Condition, llvm::function_ref<void()> Body);

private:
  /// Ends a block at the insertion point, and returns its new branch.
  llvm::BranchInst *split();

  const Graph &G;
  Tag Current;
};

/// \p Element itself for one lane.
llvm::Type *stripType(llvm::Type *Element, unsigned Lanes);

} // namespace matlens
