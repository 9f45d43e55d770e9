// Neither OpenCL nor Vulkan has bfloat without a further extension. It is the
// upper half of a float, so a shift widens it and an add rounds to it. One
// operation in float, rounded, gives what that operation gives in bfloat.

#include "lowering/emit/Bfloat.h"

#include "lowering/emit/Builder.h"
#include "lowering/emit/Replace.h"
#include "lowering/graph/Tags.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {
namespace {

bool isBfloat(const Value *V) { return V->getType()->isBFloatTy(); }

Value *widen(IRBuilderBase &B, Value *V) {
  Value *Bits =
      B.CreateZExt(B.CreateBitCast(V, B.getInt16Ty()), B.getInt32Ty());
  return B.CreateBitCast(B.CreateShl(Bits, 16), B.getFloatTy());
}

/// To nearest, and from a tie to even. A NaN stays one.
Value *round(IRBuilderBase &B, Value *V) {
  Type *Words = V->getType()->getWithNewType(B.getInt32Ty());
  Value *Bits = B.CreateBitCast(V, Words);
  Value *Half = B.CreateAdd(B.CreateAnd(B.CreateLShr(Bits, 16), 1),
                            ConstantInt::get(Words, 0x7FFF));
  Value *Upper = B.CreateLShr(B.CreateAdd(Bits, Half), 16);
  Value *IsNumber = B.CreateFCmpORD(V, V);
  Value *Rounded =
      B.CreateSelect(IsNumber, Upper, ConstantInt::get(Words, 0x7FC0));
  return B.CreateBitCast(B.CreateTrunc(Rounded, Words->getWithNewBitWidth(16)),
                         Words->getWithNewType(B.getBFloatTy()));
}

/// Null if rounding twice could differ from rounding once.
Value *inFloat(IRBuilderBase &B, Instruction &I) {
  if (isa<FPTruncInst>(I))
    return I.getOperand(0)->getType()->isFloatTy() ? I.getOperand(0) : nullptr;
  if (isa<SIToFPInst, UIToFPInst>(I) &&
      I.getOperand(0)->getType()->getIntegerBitWidth() > 24)
    return nullptr;
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  Values Operands(Call ? Call->args() : I.operands());
  for (Value *&Operand : Operands)
    if (isBfloat(Operand))
      Operand = widen(B, Operand);
  Type *Result = isBfloat(&I) ? B.getFloatTy() : I.getType();
  if (Call)
    return B.CreateIntrinsic(Result, Call->getIntrinsicID(), Operands);
  if (auto *Cast = dyn_cast<CastInst>(&I))
    return B.CreateCast(Cast->getOpcode(), Operands[0], Result);
  if (auto *Compare = dyn_cast<FCmpInst>(&I))
    return B.CreateFCmp(Compare->getPredicate(), Operands[0], Operands[1]);
  return B.CreateNAryOp(I.getOpcode(), Operands);
}

} // namespace

void expandBfloat(Function &F) {
  replaceInstructions(F, [](IRBuilderBase &B, Instruction &I) -> Value * {
    bool Computes =
        isa<BinaryOperator, UnaryOperator, FCmpInst, IntrinsicInst>(I) ||
        (isa<CastInst>(I) && !isa<BitCastInst>(I));
    if (!Computes || !(isBfloat(&I) || any_of(I.operand_values(), isBfloat)))
      return nullptr;
    Value *Result = inFloat(B, I);
    return Result && isBfloat(&I) ? round(B, Result) : Result;
  });
}

void expandRoundingToBfloat(Function &F) {
  replaceInstructions(F, [](IRBuilderBase &B, Instruction &I) -> Value * {
    bool Rounds = isa<FPTruncInst>(I) && tagOf(I) &&
                  I.getType()->getScalarType()->isBFloatTy() &&
                  I.getOperand(0)->getType()->getScalarType()->isFloatTy();
    return Rounds ? round(B, I.getOperand(0)) : nullptr;
  });
}

} // namespace matlens
