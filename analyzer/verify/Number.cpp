#include "analyzer/verify/Number.h"

#include "llvm/IR/Operator.h"

using namespace llvm;

namespace matlens::run {

FastMathFlags flagsOf(const Instruction &I) {
  FastMathFlags Flags =
      isa<FPMathOperator>(I) ? I.getFastMathFlags() : FastMathFlags();
  // With these, LLVM leaves out the roundings between steps that it does in
  // float.
  if (Flags.allowContract() && Flags.noNaNs() && Flags.noInfs() &&
      I.getType()->getScalarType()->is16bitFPTy())
    Flags.setAllowReassoc();
  return Flags;
}

static bool isPoison(unsigned Traits, FastMathFlags Flags) {
  return (Traits & NotKnown) || (Flags.noNaNs() && (Traits & NotANumber)) ||
         (Flags.noInfs() && (Traits & Infinite));
}

bool allExact(const Operation &Op) {
  return all_of(Op.In, [](ArrayRef<BoundedValue> Lanes) {
    return all_of(Lanes, [](const BoundedValue &L) { return L.Slack == 0; });
  });
}

double sumSlack(const Number &Sum, bool Free, const Format &F) {
  if ((!Free && !(Sum.Traits & Inexact)) || (Sum.Traits & NotANumber))
    return 0;
  if (Sum.Traits & Infinite)
    return Unknown;
  if (!(Sum.Traits & (Inexact | Fractional)) && Sum.Size <= F.ExactUpTo)
    return 0;
  return F.slack(Sum.Size, Sum.Error);
}

void settle(BoundedValue &Result, const Type *Scalar, double Slack,
            unsigned Traits, FastMathFlags Flags) {
  Result.Slack = isPoison(Traits, Flags) ? Unknown : Slack;
  if (!Result.known() || !Scalar->isFloatingPointTy())
    return;
  Number N(Result, Scalar);
  if (N.Traits & (NotANumber | Infinite))
    Result.Slack = isPoison(N.Traits, Flags) ? Unknown : 0;
  else if (Slack == 0 && N.Size == 0 && floatOf(Result, Scalar).isZero() &&
           ((Traits & EitherSign) || Flags.noSignedZeros() ||
            Flags.allowReassoc()))
    Result.Slack = SignOnly;
}

} // namespace matlens::run
