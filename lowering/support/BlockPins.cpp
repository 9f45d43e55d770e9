#include "lowering/support/BlockPins.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace matlens {

void pin(BasicBlock &Block) {
  IRBuilder<> B(&Block, Block.begin());
  auto *Ty = FunctionType::get(B.getVoidTy(), {B.getPtrTy()}, false);
  CallInst *Use =
      B.CreateCall(InlineAsm::get(Ty, "", "X", /*hasSideEffects=*/true),
                   BlockAddress::get(&Block));
  Use->setOnlyAccessesInaccessibleMemory();
  Use->setDoesNotThrow();
}

bool isPin(const CallBase &Call) {
  auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Assembly && Assembly->getAsmString().empty() && Call.arg_size() == 1 &&
         isa<BlockAddress>(Call.getArgOperand(0));
}

} // namespace matlens
