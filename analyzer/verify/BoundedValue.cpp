#include "analyzer/verify/BoundedValue.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

#include <cmath>

using namespace llvm;

namespace matlens::run {

SmallVector<Part, 1> partsOf(Type *Ty, const DataLayout &DL) {
  SmallVector<Part, 1> Parts;
  SmallVector<std::pair<Type *, uint64_t>> Work{{Ty, 0}};
  while (!Work.empty()) {
    auto [Next, Offset] = Work.pop_back_val();
    if (auto *Struct = dyn_cast<StructType>(Next)) {
      const StructLayout *Fields = DL.getStructLayout(Struct);
      for (unsigned I = Struct->getNumElements(); I--;)
        Work.emplace_back(Struct->getElementType(I),
                          Offset + Fields->getElementOffset(I));
    } else if (auto *Array = dyn_cast<ArrayType>(Next)) {
      Type *Element = Array->getElementType();
      for (uint64_t I = Array->getNumElements(); I--;)
        Work.emplace_back(Element, Offset + I * DL.getTypeAllocSize(Element));
    } else if (auto *Vector = dyn_cast<FixedVectorType>(Next)) {
      Parts.push_back(
          {Vector->getElementType(), Vector->getNumElements(), Offset});
    } else if (Next->isSized()) {
      Parts.push_back({Next, 1, Offset});
    }
  }
  return Parts;
}

size_t laneCount(Type *Ty, const DataLayout &DL) {
  size_t Count = 0;
  for (const Part &P : partsOf(Ty, DL))
    Count += P.Count;
  return Count;
}

unsigned widthOf(const Type *Scalar) {
  return Scalar->isPointerTy() ? 64 : Scalar->getScalarSizeInBits();
}

BoundedValue valueOf(const APInt &Bits) {
  BoundedValue L;
  std::copy_n(Bits.getRawData(), Bits.getNumWords(), L.Words);
  return L;
}

BoundedValue valueOf(Constant *Scalar, const DataLayout &DL) {
  if (!Scalar)
    return UnknownValue;
  Scalar = ConstantFoldConstant(Scalar, DL);
  if (auto *Int = dyn_cast<ConstantInt>(Scalar))
    return valueOf(Int->getValue());
  if (auto *Float = dyn_cast<ConstantFP>(Scalar))
    return valueOf(Float->getValue().bitcastToAPInt());
  if (!Scalar->getType()->isPointerTy())
    return UnknownValue;

  APInt Offset(DL.getIndexTypeSizeInBits(Scalar->getType()), 0);
  Value *Base = Scalar->stripAndAccumulateConstantOffsets(
      DL, Offset, /*AllowNonInbounds=*/true);
  if (isa<ConstantPointerNull>(Base))
    return valueOf(Offset);
  if (Operator::getOpcode(Base) == Instruction::IntToPtr)
    if (auto *Int = dyn_cast<ConstantInt>(cast<User>(Base)->getOperand(0)))
      return {.Words = {Int->getLimitedValue() + Offset.getSExtValue()}};
  return UnknownValue;
}

APInt bitsOf(const BoundedValue &L, const Type *Scalar) {
  unsigned Width = widthOf(Scalar);
  if (Width <= 64)
    return {Width, L.Words[0], /*isSigned=*/false, /*implicitTrunc=*/true};
  return {Width, L.Words};
}

APFloat floatOf(const BoundedValue &L, const Type *Scalar) {
  return {Scalar->getFltSemantics(), bitsOf(L, Scalar)};
}

long double realOf(const BoundedValue &L, const Type *Scalar) {
  if (Scalar->isDoubleTy())
    return bit_cast<double>(L.Words[0]);
  if (Scalar->isFloatTy())
    return bit_cast<float>(static_cast<uint32_t>(L.Words[0]));
  int Exponent = 0;
  APFloat Fraction =
      frexp(floatOf(L, Scalar), Exponent, APFloat::rmNearestTiesToEven);
  bool Inexact = false;
  Fraction.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                   &Inexact);
  return std::ldexp(static_cast<long double>(Fraction.convertToDouble()),
                    Fraction.isFinite() ? Exponent : 0);
}

bool isNaN(const BoundedValue &L, const Type *Scalar) {
  if (Scalar->isDoubleTy())
    return std::isnan(bit_cast<double>(L.Words[0]));
  if (Scalar->isFloatTy())
    return std::isnan(bit_cast<float>(static_cast<uint32_t>(L.Words[0])));
  return Scalar->isFloatingPointTy() && floatOf(L, Scalar).isNaN();
}

} // namespace matlens::run
