// Splits the way into a nest in two:
//
//   preheader -> condition -> ... -> overlap? -> raised code -> exit
//                    |                  |                        ^
//                    +------------------+------> the loops ------+

#pragma once

#include "lowering/graph/Graph.h"
#include "lowering/raise/loops/Nest.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace matlens::loops {

class Versions {
public:
  /// Emits the tests of the conditions.
  Versions(Nest &N, llvm::ScalarEvolution &SE, llvm::LoopInfo &Loops,
           llvm::DominatorTree &Dominators);

  /// The end of the raised side.
  llvm::Instruction *end() const { return Raised->getTerminator(); }
  /// Computes an invariant there.
  llvm::Value *hoist(llvm::Value *V);
  llvm::Value *hoist(const llvm::SCEV *S);
  /// Gives code after the nest \p New for \p Old when the raised side has run.
  void handOn(llvm::Instruction &Old, llvm::Value *New);

  /// Leads the raised side to the exit. Returns the branches into the fallback.
  llvm::SmallVector<llvm::BranchInst *> finish();

private:
  llvm::Value *fails(const Comparison &Test);
  llvm::Value *fails(const Apart &Test);
  void fallBackIf(llvm::Value *Condition);

  Nest &N;
  llvm::ScalarEvolution &SE;
  llvm::LoopInfo &Loops;
  llvm::DominatorTree &Dominators;
  llvm::SCEVExpander Expander;
  llvm::BasicBlock *Raised, *Fallback;
  llvm::SmallVector<llvm::BranchInst *> Guards;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Hoisted;
  llvm::MapVector<llvm::Value *, llvm::Value *> Results;
};

} // namespace matlens::loops
