// Vulkan's Fma may round twice, and `llvm.fma` must round once. In a type of
// more than twice the precision the product is exact. Its sum with the third
// operand is not, but if an inexact sum is moved to whichever neighbour has an
// odd last bit, then rounding that to the narrow type is as good as rounding
// the true sum (Boldo and Melquiond, "Emulation of FMA and correctly rounded
// sums").

#include "lowering/gpu/Lanes.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {

static Value *addRoundingToOdd(IRBuilderBase &B, Value *X, Value *Y) {
  // Knuth's two-sum gives what the addition lost.
  Value *Sum = B.CreateFAdd(X, Y);
  Value *PartOfY = B.CreateFSub(Sum, X);
  Value *LostOfX = B.CreateFSub(X, B.CreateFSub(Sum, PartOfY));
  Value *Lost = B.CreateFAdd(LostOfX, B.CreateFSub(Y, PartOfY));

  Type *Ty = Sum->getType(), *Integer = B.getIntNTy(Ty->getScalarSizeInBits());
  Value *Bits = B.CreateBitCast(Sum, Integer);
  Value *RoundedAway =
      B.CreateIsNeg(B.CreateXor(Bits, B.CreateBitCast(Lost, Integer)));
  Value *TowardsZero = B.CreateSelect(
      RoundedAway, B.CreateSub(Bits, ConstantInt::get(Integer, 1)), Bits);
  Value *Odd = B.CreateBitCast(B.CreateOr(TowardsZero, 1), Ty);
  // Where the sum is not finite, Lost is a NaN.
  return B.CreateSelect(B.CreateFCmpONE(Lost, ConstantFP::getZero(Ty)), Odd,
                        Sum);
}

void expandFma(Function &F) {
  replaceInstructions(F, [](IRBuilderBase &B, Instruction &I) -> Value * {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    Type *Ty = I.getType();
    if (!Call || Call->getIntrinsicID() != Intrinsic::fma ||
        !(Ty->isHalfTy() || Ty->isFloatTy()))
      return nullptr;
    Values Wide;
    for (Value *Operand : Call->args())
      Wide.push_back(B.CreateFPExt(Operand, Ty->isHalfTy() ? B.getFloatTy()
                                                           : B.getDoubleTy()));
    return B.CreateFPTrunc(
        addRoundingToOdd(B, B.CreateFMul(Wide[0], Wide[1]), Wide[2]), Ty);
  });
}

} // namespace matlens
