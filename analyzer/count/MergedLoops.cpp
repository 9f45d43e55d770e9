#include "analyzer/count/MergedLoops.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace matlens {

/// The ways into the header that start the inner loop anew: those from outside,
/// and those ways back that give a phi the same value. Empty if all or none do.
static SmallVector<BasicBlock *> findRestarts(const Loop &L) {
  for (PHINode &Phi : L.getHeader()->phis()) {
    SmallPtrSet<const Value *, 2> Starts;
    for (auto [From, Value] : zip(Phi.blocks(), Phi.incoming_values()))
      if (!L.contains(From))
        Starts.insert(Value);
    SmallVector<BasicBlock *> Restarts;
    for (auto [From, Value] : zip(Phi.blocks(), Phi.incoming_values()))
      if (Starts.contains(Value))
        Restarts.push_back(From);
    if (Restarts.size() < Phi.getNumIncomingValues() &&
        any_of(Restarts, [&](BasicBlock *From) { return L.contains(From); }) &&
        all_of(Restarts, [](BasicBlock *From) {
          return isa<BranchInst>(From->getTerminator());
        }))
      return Restarts;
  }
  return {};
}

/// The ways back of both loops may first meet in a block of nothing but phis.
static bool dissolveSharedLatch(const Loop &L) {
  BasicBlock *Latch = L.getLoopLatch();
  if (!Latch || Latch->phis().empty() || !Latch->getSingleSuccessor() ||
      !Latch->getFirstNonPHIIt()->isTerminator() || Latch == L.getHeader())
    return false;
  bool Restarts = any_of(L.getHeader()->phis(), [&](const PHINode &Phi) {
    auto *Merged = dyn_cast<PHINode>(Phi.getIncomingValueForBlock(Latch));
    return Merged && Merged->getParent() == Latch &&
           any_of(Merged->incoming_values(), [&](const Value *V) {
             return is_contained(Phi.incoming_values(), V);
           });
  });
  if (!Restarts)
    return false;
  Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  return TryToSimplifyUncondBranchFromEmptyBlock(Latch);
}

static bool splitHeader(const Loop &L) {
  SmallVector<BasicBlock *> Restarts = findRestarts(L);
  return !Restarts.empty() &&
         SplitBlockPredecessors(L.getHeader(), Restarts, ".outer");
}

void separateMergedLoops(Function &F) {
  for (bool Changed = !F.isDeclaration(); std::exchange(Changed, false);) {
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    Changed = any_of(Loops.getLoopsInPreorder(), [](const Loop *L) {
      return dissolveSharedLatch(*L) || splitHeader(*L);
    });
  }
}

} // namespace matlens
