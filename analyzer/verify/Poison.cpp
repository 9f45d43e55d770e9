#include "analyzer/verify/Poison.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens::run {
namespace {

using Checked = APInt (APInt::*)(const APInt &, bool &) const;

bool wraps(const Instruction &I, const APInt &A, const APInt &B, Checked Signed,
           Checked Unsigned) {
  auto Overflows = [&](Checked Compute) {
    bool Overflow = false;
    (void)(A.*Compute)(B, Overflow);
    return Overflow;
  };
  return (I.hasNoSignedWrap() && Overflows(Signed)) ||
         (I.hasNoUnsignedWrap() && Overflows(Unsigned));
}

bool isPoison(const Operation &Op, size_t Index) {
  const Instruction &I = Op.Inst;
  auto Operand = [&](unsigned N) {
    return bitsOf(Op.in(N, Index), I.getOperand(N)->getType()->getScalarType());
  };
  APInt A = Operand(0);
  APInt B = Op.In.size() > 1 ? Operand(1) : A;
  if (I.isShift() && B.uge(A.getBitWidth()))
    return true;

  switch (I.getOpcode()) {
  case Instruction::Add:
    return wraps(I, A, B, &APInt::sadd_ov, &APInt::uadd_ov);
  case Instruction::Sub:
    return wraps(I, A, B, &APInt::ssub_ov, &APInt::usub_ov);
  case Instruction::Mul:
    return wraps(I, A, B, &APInt::smul_ov, &APInt::umul_ov);
  case Instruction::Shl:
    return wraps(I, A, B, &APInt::sshl_ov, &APInt::ushl_ov);
  case Instruction::LShr:
  case Instruction::AShr:
    return I.isExact() && B.ugt(A.countr_zero());
  case Instruction::UDiv:
    return I.isExact() && !A.urem(B).isZero();
  case Instruction::SDiv:
    return I.isExact() && !A.srem(B).isZero();
  case Instruction::Or:
    return cast<PossiblyDisjointInst>(I).isDisjoint() && A.intersects(B);
  case Instruction::Trunc: {
    unsigned Width = I.getType()->getScalarSizeInBits();
    return (I.hasNoSignedWrap() && !A.isSignedIntN(Width)) ||
           (I.hasNoUnsignedWrap() && !A.isIntN(Width));
  }
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return I.hasNonNeg() && A.isNegative();
  case Instruction::ICmp:
    return cast<ICmpInst>(I).hasSameSign() && A.isNegative() != B.isNegative();
  case Instruction::Call:
    switch (cast<CallInst>(I).getIntrinsicID()) {
    case Intrinsic::abs:
      return B.isOne() && A.isMinSignedValue();
    case Intrinsic::ctlz:
    case Intrinsic::cttz:
      return B.isOne() && A.isZero();
    case Intrinsic::sshl_sat:
    case Intrinsic::ushl_sat:
      return B.uge(A.getBitWidth());
    default:
      return false;
    }
  default:
    return false;
  }
}

} // namespace

void markPoison(const Operation &Op) {
  for (auto [Index, Result] : enumerate(Op.Out)) {
    bool Known = true;
    for (unsigned N = 0; N < Op.In.size(); ++N)
      Known &= Op.in(N, Index).known();
    Result.Slack = Known && !isPoison(Op, Index) ? 0 : Unknown;
  }
}

bool mayTrap(const Operation &Op) {
  if (!Op.Inst.isIntDivRem())
    return false;
  Type *Element = Op.Inst.getType()->getScalarType();
  bool Signed = Op.Inst.getOpcode() == Instruction::SDiv ||
                Op.Inst.getOpcode() == Instruction::SRem;
  for (auto [Dividend, Divisor] : zip(Op.In[0], Op.In[1])) {
    APInt By = bitsOf(Divisor, Element);
    if (!Divisor.known() || By.isZero())
      return true;
    if (Signed && By.isAllOnes() &&
        (!Dividend.known() || bitsOf(Dividend, Element).isMinSignedValue()))
      return true;
  }
  return false;
}

} // namespace matlens::run
