#include "lowering/emit/LongBlocks.h"

#include "lowering/graph/Tags.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens {

/// No single product that the engine unrolls is that long.
static constexpr size_t MaxWholeBlock = 6000;
static constexpr size_t PieceLength = 1500;

/// A block whose address is in use stays a block.
static void pin(BasicBlock &Block) {
  IRBuilder<> B(&Block, Block.begin());
  auto *Ty = FunctionType::get(B.getVoidTy(), {B.getPtrTy()}, false);
  CallInst *Use =
      B.CreateCall(InlineAsm::get(Ty, "", "X", /*hasSideEffects=*/true),
                   BlockAddress::get(&Block));
  Use->setOnlyAccessesInaccessibleMemory();
  Use->setDoesNotThrow();
}

void cutLongBlocks(Function &F) {
  const Triple &Arch = F.getParent()->getTargetTriple();
  if (!Arch.isX86() && !Arch.isAArch64())
    return;
  SmallVector<Instruction *> Cuts;
  for (BasicBlock &Block : F) {
    if (Block.size() <= MaxWholeBlock)
      continue;
    size_t Length = 0;
    for (Instruction &I : Block)
      if (++Length > PieceLength && tagOf(I) && isa<LoadInst>(I)) {
        Cuts.push_back(&I);
        Length = 0;
      }
  }
  for (Instruction *I : reverse(Cuts))
    pin(*I->getParent()->splitBasicBlock(I));
}

} // namespace matlens
