#include "analyzer/count/Pressure.h"

#include "analyzer/count/UnitInstructions.h"
#include "lowering/graph/Operations.h"
#include "lowering/graph/Tags.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace matlens {
namespace {

/// Past this many blocks a value is not followed further, which keeps the walk
/// linear in a function of thousands of loops.
constexpr unsigned MaxLiveBlocks = 512;

unsigned registersOf(const Value &V, const Machine &Cpu) {
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || !(tagOf(*I) || isa<PHINode>(I)) || tileBehind(*I))
    return 0;
  // A loaded scalar is a lane of its own splat.
  if (isa<LoadInst>(I) && !I->getType()->isVectorTy() &&
      any_of(I->users(), [](const User *U) {
        return onlyFeedsSplats(*cast<Instruction>(U));
      }))
    return 0;
  Type *Ty = I->getType();
  // Scalar floats live in the vector registers too.
  return canBeMatrix(Ty) || (Ty->isFloatingPointTy() && tagOf(*I))
             ? Cpu.registersFor(Ty)
             : 0;
}

using LiveSets = DenseMap<const BasicBlock *, SmallVector<const Value *, 4>>;

void markLiveOut(const Instruction &Defined, LiveSets &LiveOut) {
  SmallPtrSet<const BasicBlock *, 8> Seen;
  SmallVector<const BasicBlock *> Pending;
  auto LiveAtEnd = [&](const BasicBlock *Block) {
    if (Seen.size() < MaxLiveBlocks && Seen.insert(Block).second) {
      LiveOut[Block].push_back(&Defined);
      Pending.push_back(Block);
    }
  };
  for (const Use &U : Defined.uses()) {
    if (auto *Phi = dyn_cast<PHINode>(U.getUser()))
      LiveAtEnd(Phi->getIncomingBlock(U));
    else
      Pending.push_back(cast<Instruction>(U.getUser())->getParent());
  }
  while (!Pending.empty())
    if (const BasicBlock *Block = Pending.pop_back_val();
        Block != Defined.getParent())
      for_each(predecessors(Block), LiveAtEnd);
}

} // namespace

unsigned peakRegisters(const Function &F, const Machine &Cpu) {
  LiveSets LiveOut;
  for (const Instruction &I : instructions(F))
    if (registersOf(I, Cpu))
      markLiveOut(I, LiveOut);

  unsigned Peak = 0;
  for (const BasicBlock &Block : F) {
    DenseSet<const Value *> Live;
    unsigned InUse = 0;
    auto Revive = [&](const Value *V) {
      if (unsigned Registers = registersOf(*V, Cpu);
          Registers && Live.insert(V).second)
        InUse += Registers;
      Peak = std::max(Peak, InUse);
    };
    for_each(LiveOut[&Block], Revive);
    for (const Instruction &I : reverse(Block)) {
      if (Live.erase(&I))
        InUse -= registersOf(I, Cpu);
      if (!isa<PHINode>(I))
        for_each(I.operand_values(), Revive);
    }
  }
  return Peak;
}

} // namespace matlens
