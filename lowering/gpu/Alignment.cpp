// On a device, an access must be aligned to its whole size. The host's need not
// be: a member of a packed struct, two floats that are copied as one i64, or a
// column of a tile in the user's own array. A scalar goes in pieces. For a
// vector, OpenCL has vloadn and vstoren, which need only their elements
// aligned.

#include "lowering/emit/Builtins.h"
#include "lowering/gpu/Kernel.h"
#include "lowering/gpu/Lanes.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens {

/// The pieces are in the order of a little-endian host; no other has kernels.
static Value *inPieces(IRBuilderBase &B, Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I) || I.isVolatile() || I.isAtomic())
    return nullptr;
  Type *Ty = getLoadStoreType(&I);
  Align Alignment = getLoadStoreAlignment(&I);
  if (!Ty->isIntOrPtrTy() && !Ty->isFloatingPointTy())
    return nullptr;
  uint64_t Bits = I.getDataLayout().getTypeSizeInBits(Ty);
  uint64_t PieceBits = 8 * Alignment.value();
  if (!isPowerOf2_64(Bits) || Bits <= PieceBits)
    return nullptr;

  Type *Whole = B.getIntNTy(Bits), *Piece = B.getIntNTy(PieceBits);
  bool Stores = isa<StoreInst>(I);
  Value *All =
      Stores ? B.CreateBitOrPointerCast(I.getOperand(0), Whole) : nullptr;
  Value *Last = nullptr;
  for (uint64_t First = 0; First < Bits; First += PieceBits) {
    Value *At = IRBuilder<>(&I).CreatePtrAdd(getLoadStorePointerOperand(&I),
                                             B.getInt64(First / 8));
    if (Stores) {
      Last = B.CreateAlignedStore(
          B.CreateTrunc(First ? B.CreateLShr(All, First) : All, Piece), At,
          Alignment);
      continue;
    }
    Value *Own = B.CreateZExt(B.CreateAlignedLoad(Piece, At, Alignment), Whole);
    All = First ? B.CreateOr(All, B.CreateShl(Own, First)) : Own;
  }
  return Stores ? Last : B.CreateBitOrPointerCast(All, Ty);
}

void splitUnalignedAccesses(Function &F) { replaceInstructions(F, inPieces); }

static Value *byElements(IRBuilderBase &B, Instruction &I) {
  auto *Ty = isa<LoadInst, StoreInst>(I)
                 ? dyn_cast<FixedVectorType>(getLoadStoreType(&I))
                 : nullptr;
  uint64_t Bytes =
      Ty ? I.getDataLayout().getTypeStoreSize(Ty).getFixedValue() : 0;
  if (!Ty || getLoadStoreAlignment(&I) >= Bytes)
    return nullptr;
  uint64_t Unit = std::min<uint64_t>(getLoadStoreAlignment(&I).value(),
                                     Ty->getScalarSizeInBits() / 8);
  // No vector has more than 16 elements, so 32 bytes may take two accesses.
  unsigned Parts = divideCeil(Bytes / Unit, 16), Lanes = Ty->getNumElements();
  Type *Part = FixedVectorType::get(Ty->getElementType(), Lanes / Parts);
  Type *Moved =
      FixedVectorType::get(B.getIntNTy(8 * Unit), Bytes / Unit / Parts);
  Value *Pointer = getLoadStorePointerOperand(&I);
  Values Results;
  for (unsigned Number : seq(Parts)) {
    if (isa<LoadInst>(I)) {
      Results.push_back(
          B.CreateBitCast(emitVectorLoad(B, Moved, Number, Pointer), Part));
      continue;
    }
    Value *Own = I.getOperand(0);
    if (Parts > 1)
      Own = B.CreateShuffleVector(
          Own, createSequentialMask(Number * Lanes / Parts, Lanes / Parts, 0));
    Results = {
        emitVectorStore(B, B.CreateBitCast(Own, Moved), Number, Pointer)};
  }
  return Results.size() > 1 ? concatenateVectors(B, Results) : Results[0];
}

void alignVectorAccesses(Module &Kernels) {
  for (Function &F : Kernels)
    replaceInstructions(F, byElements);
}

} // namespace matlens
