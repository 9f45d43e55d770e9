// SPIR-V's booleans have logic, but neither arithmetic nor conversions, and
// LLVM's back end makes up for that wrongly or not at all: it turns `sitofp i1`
// into +1. So an i1 is only ever made by a comparison, combined by and, or and
// xor, and used to choose.

#include "lowering/gpu/Lanes.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {
namespace {

bool isBoolean(const Value *V) { return V->getType()->isIntegerTy(1); }

Value *lowestBit(IRBuilderBase &B, Value *V) {
  return B.CreateIsNotNull(B.CreateAnd(V, 1));
}

Value *convertBoolean(IRBuilderBase &B, CastInst &Cast) {
  auto Converted = [&](bool Bit) {
    return B.CreateCast(Cast.getOpcode(), B.getInt1(Bit), Cast.getType());
  };
  return B.CreateSelect(Cast.getOperand(0), Converted(true), Converted(false));
}

/// With its sign spread over 32 bits, an i1 keeps both its orders, and the
/// lowest bit of every sum, product and quotient.
Value *computeInWords(IRBuilderBase &B, Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  auto Word = [&](unsigned Operand) {
    return B.CreateSelect(I.getOperand(Operand), B.getInt32(-1), B.getInt32(0));
  };
  // Any other shift gives poison.
  if (I.isShift() || (Call && Call->getIntrinsicID() == Intrinsic::abs))
    return I.getOperand(0);
  Value *X = Word(0), *Y = Word(1);
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return B.CreateICmp(Compare->getPredicate(), X, Y);
  return lowestBit(B,
                   Call ? B.CreateBinaryIntrinsic(Call->getIntrinsicID(), X, Y)
                        : B.CreateNAryOp(I.getOpcode(), {X, Y}));
}

/// Null if the instruction may stay.
Value *withoutBooleanArithmetic(IRBuilderBase &B, Instruction &I) {
  if (I.getNumOperands() == 0)
    return nullptr;
  Value *First = I.getOperand(0);
  if (isa<ZExtInst, SExtInst, UIToFPInst, SIToFPInst>(I) && isBoolean(First))
    return convertBoolean(B, cast<CastInst>(I));
  if (!isBoolean(&I))
    return nullptr;
  if (isa<TruncInst>(I))
    return lowestBit(B, First);
  if (isa<FPToUIInst, FPToSIInst>(I))
    return lowestBit(B, B.CreateFPToSI(First, B.getInt32Ty()));
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  bool Computes = (isa<BinaryOperator>(I) && !I.isBitwiseLogicOp()) ||
                  isa<ICmpInst, MinMaxIntrinsic>(I) ||
                  (Call && Call->getIntrinsicID() == Intrinsic::abs);
  return Computes && isBoolean(First) ? computeInWords(B, I) : nullptr;
}

} // namespace

void expandBooleans(Function &F) {
  replaceInstructions(F, withoutBooleanArithmetic);
  for (BasicBlock &Block : F)
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
        Switch && isBoolean(Switch->getCondition())) {
      IRBuilder<> B(Switch);
      Switch->setCondition(
          B.CreateSelect(Switch->getCondition(), B.getInt32(1), B.getInt32(0)));
      for (auto Case : Switch->cases())
        Case.setValue(B.getInt32(Case.getCaseValue()->isOne()));
    }
}

} // namespace matlens
