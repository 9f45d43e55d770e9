#include "lowering/raise/loops/Symbols.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace matlens::loops {

Symbols::Symbols(LLVMContext &Context)
    : Block(BasicBlock::Create(Context)),
      SplatAnchor(new FreezeInst(ConstantInt::getFalse(Context), "", &*Block)),
      Anchor(new FreezeInst(ConstantInt::getFalse(Context), "", &*Block)) {}

Value *Symbols::of(const SCEV *S) {
  if (auto *Fixed = dyn_cast<SCEVConstant>(S))
    return Fixed->getValue();
  if (auto *Leaf = dyn_cast<SCEVUnknown>(S))
    return of(Leaf->getValue());
  return symbolFor(S, S->getType());
}

Value *Symbols::of(Value *V) {
  return isa<Instruction>(V) ? symbolFor(V, V->getType()) : V;
}

Value *Symbols::of(Result Local) {
  return symbolFor(Local, PointerType::getUnqual(Local.Of->getContext()));
}

Value *Symbols::symbolFor(Meaning Own, Type *Ty) {
  Value *&Known = All[Own];
  if (!Known)
    Known = Owned.emplace_back(new Argument(Ty)).get();
  return Known;
}

} // namespace matlens::loops
