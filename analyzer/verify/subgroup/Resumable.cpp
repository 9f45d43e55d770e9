#include "analyzer/verify/subgroup/Resumable.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace matlens::run {
namespace {

/// Afterwards no value leaves its block, but for those of the entry.
void demoteToLocals(Function &F) {
  SmallVector<Instruction *> Escaping;
  SmallVector<PHINode *> Phis;
  for (BasicBlock &Block : drop_begin(F))
    for (Instruction &I : Block) {
      if (!isa<AllocaInst>(I) && any_of(I.users(), [&](const User *U) {
            return isa<PHINode>(U) ||
                   cast<Instruction>(U)->getParent() != &Block;
          }))
        Escaping.push_back(&I);
      if (auto *Phi = dyn_cast<PHINode>(&I))
        Phis.push_back(Phi);
    }
  for (Instruction *I : Escaping)
    DemoteRegToStack(*I);
  for (PHINode *Phi : Phis)
    DemotePHIToStack(Phi);
}

uint64_t moveLocalsInto(Value *Frame, Function &F) {
  uint64_t Size = sizeof(uint32_t);
  for (Instruction &I : make_early_inc_range(F.getEntryBlock())) {
    auto *Local = dyn_cast<AllocaInst>(&I);
    if (!Local)
      continue;
    for (Use &U : make_early_inc_range(Local->uses())) {
      auto *Access = cast<Instruction>(U.getUser());
      IRBuilder<> B(Access);
      U.set(B.CreatePtrAdd(Frame, B.getInt64(Size)));
      setLoadStoreAlignment(Access, Align(1));
    }
    Size += *Local->getAllocationSize(F.getDataLayout());
    Local->eraseFromParent();
  }
  return Size;
}

} // namespace

uint64_t makeResumable(Function &F, Value *Frame,
                       ArrayRef<Instruction *> Pauses) {
  SmallVector<BasicBlock *> Continuations;
  for (Instruction *Pause : Pauses)
    Continuations.push_back(Pause->getParent()->splitBasicBlock(Pause));
  demoteToLocals(F);
  uint64_t Size = moveLocalsInto(Frame, F);

  Instruction *Start = F.getEntryBlock().getTerminator();
  IRBuilder<> B(Start);
  Value *Position = B.CreateLoad(B.getInt32Ty(), Frame);
  B.CreateStore(B.getInt32(0), Frame);
  SwitchInst *Resume = B.CreateSwitch(Position, Start->getSuccessor(0));
  Start->eraseFromParent();
  for (auto [Number, Block] : enumerate(Continuations)) {
    Instruction *Onward = Block->getSinglePredecessor()->getTerminator();
    B.SetInsertPoint(Onward);
    B.CreateStore(B.getInt32(Number + 1), Frame);
    B.CreateRetVoid();
    Onward->eraseFromParent();
    Resume->addCase(B.getInt32(Number + 1), Block);
  }
  return Size;
}

} // namespace matlens::run
