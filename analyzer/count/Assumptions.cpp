#include "analyzer/count/Assumptions.h"

#include "analyzer/count/BlockRuns.h"
#include "lowering/emit/Builtins.h"
#include "lowering/graph/Tags.h"
#include "lowering/support/Place.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <set>

using namespace llvm;

namespace matlens {

using Kind = report::Assumption::Kind;

Assumptions::Assumptions(Function &F, const LoopInfo &Loops) : F(F), Source(F) {
  for (const Instruction &I : instructions(F))
    if (tagOf(I) && CountedBlocks.insert(I.getParent()).second)
      for (const Loop *L = Loops.getLoopFor(I.getParent());
           L && CountedLoops.insert(L).second;)
        L = L->getParentLoop();
}

void Assumptions::bound(const Value &V) {
  std::string Name = Source.nameOf(V);
  if (isa<Argument>(V))
    Said.push_back({Kind::Parameter, 0, Name, AssumedBound});
  else
    Said.push_back({Kind::LoadedBound, placeOf(cast<Instruction>(V)).Line, Name,
                    AssumedBound});
}

void Assumptions::size(const Instruction &I) {
  if (Sized.insert(&I).second)
    Said.push_back({Kind::Size, placeOf(I).Line, "", AssumedBound});
}

void Assumptions::sayOf(const Loop &L, Kind What, uint64_t Amount) {
  if (!matters(L) || !Explained.insert(&L).second)
    return;
  DebugLoc Start = L.getStartLoc();
  unsigned Line =
      Start ? Start.getLine() : placeOf(L.getHeader()->front()).Line;
  Said.push_back({What, Line, "", Amount});
}

void Assumptions::trips(const Loop &L) { sayOf(L, Kind::Trips, AssumedBound); }

void Assumptions::sampled(const Loop &L) { sayOf(L, Kind::Sampled, 0); }

void Assumptions::cutShort(const Loop &L, uint64_t Iterations) {
  sayOf(L, Kind::CutShort, Iterations);
}

void Assumptions::branch(const BasicBlock &Block) {
  // The engine's own check is no assumption: its other side is counted apart.
  if (!succ_empty(&Block) && !tagOf(*Block.getTerminator()))
    OpenBranches.insert(&Block);
}

void Assumptions::irreducible(const BasicBlock &Block) {
  Said.push_back({Kind::Irreducible, placeOf(Block.front()).Line});
}

void Assumptions::calls(const DenseMap<const BasicBlock *, uint64_t> &Runs) {
  for (const Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isa<IntrinsicInst>(Call) || builtinOf(I) || isScratchCall(I) ||
        !Runs.lookup(I.getParent()))
      continue;
    if (const Function *Callee = Call->getCalledFunction())
      Said.push_back({Kind::Call, 0, demangle(Callee->getName())});
    else
      Said.push_back({Kind::Call, placeOf(I).Line});
  }
}

bool Assumptions::guardsCountedCode(const BasicBlock &Branch,
                                    const BasicBlock *Join) const {
  SmallVector<const BasicBlock *> Pending(successors(&Branch));
  SmallPtrSet<const BasicBlock *, 8> Seen{Join};
  while (!Pending.empty()) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (!Seen.insert(Block).second)
      continue;
    if (CountedBlocks.contains(Block))
      return true;
    append_range(Pending, successors(Block));
  }
  return false;
}

std::vector<report::Assumption> Assumptions::take() {
  PostDominatorTree Joins(F);
  for (const BasicBlock &Block : F)
    if (OpenBranches.contains(&Block) &&
        guardsCountedCode(Block, Joins[&Block]->getIDom()->getBlock()))
      Said.push_back({Kind::Branch, placeOf(*Block.getTerminator()).Line});
  std::set<report::Assumption> Seen;
  erase_if(Said,
           [&](const report::Assumption &S) { return !Seen.insert(S).second; });
  return std::move(Said);
}

} // namespace matlens
