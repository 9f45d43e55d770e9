#include "analyzer/count/CodeHash.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace matlens {

static bool isText(const Value *V) {
  auto *Global = dyn_cast<GlobalVariable>(V);
  auto *Bytes = Global && Global->hasPrivateLinkage()
                    ? dyn_cast<ConstantDataArray>(Global->getInitializer())
                    : nullptr;
  return Bytes && Bytes->isCString();
}

/// A string may be a path, and so may a record that points to one, as those of
/// OpenMP and the sanitizers do.
static bool holdsText(const GlobalVariable &Global) {
  return isText(&Global) ||
         (Global.hasPrivateLinkage() &&
          any_of(Global.getInitializer()->operand_values(), isText));
}

void CodeHash::add(StringRef Text) { add(xxh3_64bits(Text)); }

void CodeHash::add(const Type &Ty) {
  add(Ty.getTypeID());
  add(Ty.isArrayTy() ? Ty.getArrayNumElements()
                     : Ty.getPrimitiveSizeInBits().getKnownMinValue());
  for (const Type *Part : Ty.subtypes())
    add(*Part);
}

bool CodeHash::addLocal(const Value &V) {
  auto [Entry, IsNew] = Locals.try_emplace(&V, Locals.size());
  add(Entry->second);
  return IsNew;
}

void CodeHash::addConstant(const Constant &C) {
  if (auto *Global = dyn_cast<GlobalValue>(&C)) {
    if (!addLocal(C))
      return;
    if (!Global->hasLocalLinkage())
      add(Global->getName());
    const GlobalObject *Object = Global->getAliaseeObject();
    if (auto *F = dyn_cast_or_null<Function>(Object))
      Functions.insert(F);
    else if (auto *Data = dyn_cast_or_null<GlobalVariable>(Object);
             Data && Data->isConstant() && Data->hasInitializer() &&
             !holdsText(*Data))
      add(*Data->getInitializer());
  } else if (auto *Elements = dyn_cast<ConstantDataSequential>(&C)) {
    add(Elements->getRawDataValues());
  } else if (isa<ConstantInt, ConstantFP>(C)) {
    APInt Bits = isa<ConstantFP>(C)
                     ? cast<ConstantFP>(C).getValue().bitcastToAPInt()
                     : cast<ConstantInt>(C).getValue();
    append_range(Words, ArrayRef(Bits.getRawData(), Bits.getNumWords()));
  } else {
    for (const Value *Part : C.operand_values())
      add(*Part);
  }
}

void CodeHash::add(const Value &Operand) {
  if (auto *Fixed = dyn_cast<Constant>(&Operand)) {
    add(Operand.getValueID());
    add(*Operand.getType());
    addConstant(*Fixed);
  } else if (auto *Parameter = dyn_cast<Argument>(&Operand)) {
    add(~uint64_t{Parameter->getArgNo()});
  } else if (auto *Assembly = dyn_cast<InlineAsm>(&Operand)) {
    add(Assembly->getAsmString());
  } else {
    addLocal(Operand);
  }
}

void CodeHash::addOperation(const Instruction &I) {
  // A call becomes an invoke when there is something to clean up.
  add(isa<CallBase>(I) ? Instruction::Call : I.getOpcode());
  add(*I.getType());
  addLocal(I);
  if (auto *Test = dyn_cast<CmpInst>(&I))
    add(Test->getPredicate());
  else if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    add(*Address->getSourceElementType());
  else if (auto *Local = dyn_cast<AllocaInst>(&I))
    add(*Local->getAllocatedType());
  else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    append_range(Words, Shuffle->getShuffleMask());
  else if (auto *Member = dyn_cast<ExtractValueInst>(&I))
    append_range(Words, Member->indices());
  else if (auto *Set = dyn_cast<InsertValueInst>(&I))
    append_range(Words, Set->indices());
  else if (isa<LoadInst, StoreInst>(I))
    add(I.isVolatile());
}

void CodeHash::addHints(const MDNode &Node) {
  for (const Metadata *Part : Node.operands())
    if (auto *Text = dyn_cast_or_null<MDString>(Part))
      add(Text->getString());
    else if (auto *Number = dyn_cast_or_null<ConstantAsMetadata>(Part))
      add(*Number->getValue());
    else if (auto *List = dyn_cast_or_null<MDTuple>(Part);
             List && !List->isDistinct())
      addHints(*List);
}

void CodeHash::addBody(const Function &F) {
  add(*F.getFunctionType());
  add(F.getAttributes().getFnAttrs().getAsString());
  for (const BasicBlock &Block : F) {
    add(Block);
    for (const Instruction &I : Block) {
      addOperation(I);
      add(I.getRawSubclassOptionalData());
      // A failed assertion is given its line number.
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->doesNotReturn()) {
        add(*Call->getCalledOperand());
        continue;
      }
      for (const Value *Operand : I.operand_values())
        add(*Operand);
      if (auto *Phi = dyn_cast<PHINode>(&I))
        for (const BasicBlock *From : Phi->blocks())
          add(*From);
      if (const MDNode *Weights = I.getMetadata(LLVMContext::MD_prof))
        addHints(*Weights);
    }
  }
}

uint64_t CodeHash::value() const {
  return xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(Words.data()),
                              Words.size() * sizeof(uint64_t)));
}

} // namespace matlens
