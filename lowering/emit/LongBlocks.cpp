#include "lowering/emit/LongBlocks.h"

#include "lowering/graph/Tags.h"
#include "lowering/support/BlockPins.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens {

/// No single product that the engine unrolls is that long.
static constexpr size_t MaxWholeBlock = 6000;
static constexpr size_t PieceLength = 1500;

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
