// Notes what the counter had to assume. It keeps quiet about code that holds no
// tagged instruction, since nothing assumed there changes a count.

#pragma once

#include "analyzer/report/Reasons.h"
#include "lowering/graph/SourceInfo.h"

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Loop;
class LoopInfo;
} // namespace llvm

namespace matlens {

class Assumptions {
public:
  Assumptions(llvm::Function &F, const llvm::LoopInfo &Loops);

  bool matters(const llvm::Loop &L) const { return CountedLoops.contains(&L); }

  void bound(const llvm::Value &V);
  void size(const llvm::Instruction &I);
  void trips(const llvm::Loop &L);
  void sampled(const llvm::Loop &L);
  void cutShort(const llvm::Loop &L, uint64_t Iterations);
  void branch(const llvm::BasicBlock &Block);
  void irreducible(const llvm::BasicBlock &Block);
  void calls(const llvm::DenseMap<const llvm::BasicBlock *, uint64_t> &Runs);

  /// Each once, in the order in which they came up.
  std::vector<report::Assumption> take();

private:
  void sayOf(const llvm::Loop &L, report::Assumption::Kind What,
             uint64_t Amount);
  bool guardsCountedCode(const llvm::BasicBlock &Branch,
                         const llvm::BasicBlock *Join) const;

  llvm::Function &F;
  SourceInfo Source;
  llvm::DenseSet<const llvm::BasicBlock *> CountedBlocks;
  llvm::DenseSet<const llvm::Loop *> CountedLoops, Explained;
  llvm::DenseSet<const llvm::BasicBlock *> OpenBranches;
  llvm::DenseSet<const llvm::Instruction *> Sized;
  std::vector<report::Assumption> Said;
};

} // namespace matlens
