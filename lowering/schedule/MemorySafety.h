// The two questions that fusion asks about memory: may a load be performed
// later than it stands, and may a store reach what is still being read?

#pragma once

#include "lowering/graph/Graph.h"

#include "llvm/ADT/DenseMap.h"

#include <memory>

namespace llvm {
class AAResults;
class BatchAAResults;
class Function;
} // namespace llvm

namespace matlens {

class MemorySafety {
public:
  MemorySafety(const llvm::Function &F, llvm::AAResults &AA);
  /// For a graph of raised nodes alone, whose own order answers both.
  MemorySafety();
  ~MemorySafety();

  /// A write that may change what \p Load reads before \p Until, which the load
  /// dominates. Holds null if there were too many writes to examine.
  std::optional<const llvm::Instruction *> findWrite(const Node &Load,
                                                     const Node &Until) const;
  /// Both stand in one block, \p From first.
  bool anyWriteBetween(const Node &From, const Node &Until) const;

  enum class Overlap { Never, Maybe, Surely, SameMatrix };
  Overlap overlap(const Node &Load, const Node &Store) const;

private:
  /// The writes of a block that lie strictly between two of its instructions;
  /// null stands for the block's start or end.
  llvm::ArrayRef<const llvm::Instruction *>
  writesIn(const llvm::BasicBlock &Block, const llvm::Instruction *After,
           const llvm::Instruction *Before) const;

  std::unique_ptr<llvm::BatchAAResults> Aliases;
  llvm::DenseMap<const llvm::BasicBlock *,
                 std::vector<const llvm::Instruction *>>
      Writes;
};

} // namespace matlens
