#include "analyzer/verify/Watch.h"

#include "analyzer/verify/Jit.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens::run {
namespace {

enum Manner : uint32_t { Reading = 0, Writing = 1, Volatile = 2 };

const char *verb(uint32_t How) { return How & Writing ? "writes" : "reads"; }

void checkAccess(Watcher *W, uint64_t Address, uint64_t Bytes,
                 uint64_t Alignment, uint32_t How) {
  if (Bytes == 0)
    return;
  Buffer *B = W->Mem.find(Address);
  if (Address & (Alignment - 1))
    W->Object(formatv("it {0} {1} as if aligned to {2} bytes, but the address "
                      "is only aligned to {3}",
                      verb(How), B ? B->describe(Address, 0) : "a local",
                      Alignment, Address & -Address));
  if (!B)
    return;
  auto Stray = [&](uint64_t At) {
    W->Object(formatv("it {0} {1}, which the original does not", verb(How),
                      B->describe(At, 0)));
  };
  Span Accessed{Address, Address + Bytes};
  if (!B->Touched.contains(Accessed))
    Stray(Address < B->Touched.Begin ? Address
                                     : std::max(Address, B->Touched.End));
  if (W->Witness)
    W->Witness(Accessed, How & Writing);
  if ((How == Reading && B->IsAllReadable) ||
      (How == Writing && B->IsAllWritten))
    return;
  for (auto [Index, C] : enumerate(B->cells(Accessed))) {
    if (!(How & Writing ? C.Written : C.Readable))
      Stray(Address + Index);
    if (How & Volatile)
      --C.VolatileAccesses;
  }
}

void checkLocal(Watcher *W, uint64_t Offset, uint64_t Bytes, uint64_t Size,
                uint32_t How) {
  if (Bytes != 0 && Size != 0 &&
      !Span{0, Size}.contains({Offset, Offset + Bytes}))
    W->Object(formatv("it {0} {1} bytes at offset {2} of a local of {3} bytes",
                      verb(How), Bytes, int64_t(Offset), Size));
}

Value *sizeOf(IRBuilderBase &B, AllocaInst &Local) {
  return B.CreateMul(B.CreateZExtOrTrunc(Local.getArraySize(), B.getInt64Ty()),
                     B.getInt64(Local.getDataLayout().getTypeAllocSize(
                         Local.getAllocatedType())));
}

class Instrumenter {
public:
  Instrumenter(Instruction &I, Watcher &W)
      : I(I), B(&I), DL(I.getDataLayout()), W(W) {}

  void run();

private:
  void check(Value *Pointer, Value *Bytes, MaybeAlign Alignment, uint32_t How);
  void checkMasked(unsigned PointerOperand, Type *Ty, uint32_t How);
  void spoil(AllocaInst &Local);

  Instruction &I;
  IRBuilder<> B;
  const DataLayout &DL;
  Watcher &W;
};

void Instrumenter::check(Value *Pointer, Value *Bytes, MaybeAlign Alignment,
                         uint32_t How) {
  Type *Word = B.getInt64Ty();
  Value *Address = B.CreatePtrToInt(Pointer, Word);
  auto Call = [&](auto *Check, Value *Where, Value *Limit) {
    callHost(B, B.getVoidTy(), reinterpret_cast<void *>(Check),
             {B.getInt64(reinterpret_cast<uint64_t>(&W)), Where,
              B.CreateZExtOrTrunc(Bytes, Word), Limit,
              B.getInt32(How | (I.isVolatile() ? Volatile : Reading))});
  };
  Call(checkAccess, Address, B.getInt64(Alignment.valueOrOne().value()));
  if (auto [Start, Size] = localOf(B, Pointer); Size != B.getInt64(0))
    Call(checkLocal, B.CreateSub(Address, Start), Size);
}

/// The mask follows the pointer.
void Instrumenter::checkMasked(unsigned PointerOperand, Type *Ty,
                               uint32_t How) {
  uint64_t Size = DL.getTypeStoreSize(Ty->getScalarType());
  Align Whole = cast<CallInst>(I).getParamAlign(PointerOperand).valueOrOne();
  for (unsigned N = 0; N < cast<FixedVectorType>(Ty)->getNumElements(); ++N) {
    Value *Active = B.CreateExtractElement(I.getOperand(PointerOperand + 1), N);
    check(B.CreatePtrAdd(I.getOperand(PointerOperand), B.getInt64(N * Size)),
          B.CreateSelect(Active, B.getInt64(Size), B.getInt64(0)),
          commonAlignment(Whole, N * Size), How);
  }
}

/// The bytes are a NaN in every format, which a zero does not cancel.
void Instrumenter::spoil(AllocaInst &Local) {
  B.CreateMemSet(&Local, B.getInt8(0xFF), sizeOf(B, Local), Align(1));
}

void Instrumenter::run() {
  if (auto *Local = dyn_cast<AllocaInst>(&I)) {
    B.SetInsertPoint(I.getNextNode());
    return spoil(*Local);
  }
  if (Value *Pointer = getLoadStorePointerOperand(&I)) {
    // The padding inside an aggregate is not accessed.
    for (const Part &P : partsOf(getLoadStoreType(&I), DL))
      check(P.Offset ? B.CreatePtrAdd(Pointer, B.getInt64(P.Offset)) : Pointer,
            B.getInt64(divideCeil(uint64_t(P.Count) * widthOf(P.Element), 8)),
            commonAlignment(getLoadStoreAlignment(&I), P.Offset),
            isa<StoreInst>(I) ? Writing : Reading);
    return;
  }
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    check(Copy->getRawSource(), Copy->getLength(), Copy->getSourceAlign(),
          Reading);
  if (auto *Block = dyn_cast<MemIntrinsic>(&I))
    return check(Block->getRawDest(), Block->getLength(), Block->getDestAlign(),
                 Writing);

  auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::masked_load:
    return checkMasked(0, I.getType(), Reading);
  case Intrinsic::masked_store:
    return checkMasked(1, I.getOperand(0)->getType(), Writing);
  case Intrinsic::lifetime_end:
    if (auto *Local = dyn_cast<AllocaInst>(I.getOperand(0)))
      spoil(*Local);
    return;
  default:
    return;
  }
}

} // namespace

void Watcher::check(Span Accessed, bool Writes, Span Local) {
  uint64_t Bytes = Accessed.End - Accessed.Begin;
  Manner How = Writes ? Writing : Reading;
  checkAccess(this, Accessed.Begin, Bytes, 1, How);
  if (!Local.empty())
    checkLocal(this, Accessed.Begin - Local.Begin, Bytes,
               Local.End - Local.Begin, How);
}

std::pair<Value *, Value *> localOf(IRBuilderBase &B, Value *Pointer) {
  Value *Object = getUnderlyingObject(Pointer, /*MaxLookup=*/0);
  if (auto *Local = dyn_cast<AllocaInst>(Object))
    return {B.CreatePtrToInt(Local, B.getInt64Ty()), sizeOf(B, *Local)};
  // Scratch memory may come from the stack or from the heap.
  auto *Choice = dyn_cast<SelectInst>(Object);
  if (!Choice || !isa<AllocaInst>(Choice->getTrueValue()))
    return {B.getInt64(0), B.getInt64(0)};
  auto [Start, Size] = localOf(B, Choice->getTrueValue());
  return {B.CreateSelect(Choice->getCondition(), Start, B.getInt64(0)),
          B.CreateSelect(Choice->getCondition(), Size, B.getInt64(0))};
}

void watchAccesses(Module &Program, Watcher &W) {
  for (Function &F : Program) {
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (I.mayReadOrWriteMemory() || isa<AllocaInst>(I))
        Instrumenter(I, W).run();
    W.Regions.addProbes(F);
  }
}

} // namespace matlens::run
