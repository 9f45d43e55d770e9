#include "analyzer/verify/Rounding.h"

#include "analyzer/verify/Number.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/IntrinsicInst.h"

#include <cmath>

using namespace llvm;

namespace matlens::run {
namespace {

double quotientSlack(const Number &A, const Number &B, FastMathFlags Flags,
                     const Format &F) {
  unsigned Traits = A.Traits | B.Traits;
  if (Traits & NotANumber)
    return 0;
  bool Free = Flags.allowReciprocal() || Flags.allowReassoc();
  if (!Free && !(Traits & Inexact))
    return B.Size == 0 && ((B.Traits & EitherSign) || Flags.noSignedZeros())
               ? Unknown
               : 0;
  Real Least = B.Size - B.Error;
  if ((Traits & Infinite) || Least < F.SmallestNormal ||
      1 / B.Size < F.SmallestNormal)
    return Unknown;
  Real Size = A.Size / B.Size;
  return F.slack(Size, (A.Error + Size * B.Error) / Least);
}

/// For minima and maxima, which may pick either zero and may or may not ignore
/// a signalling NaN.
void settleChoice(BoundedValue &Result, ArrayRef<BoundedValue> Candidates,
                  const Type *Scalar, FastMathFlags Flags) {
  double Slack = 0;
  unsigned Traits = 0, Zeros = 0;
  for (const BoundedValue &L : Candidates) {
    Number N(L, Scalar);
    Slack = std::max<double>(Slack, N.Error);
    Traits |= N.Traits;
    if ((N.Traits & NotANumber) && floatOf(L, Scalar).isSignaling())
      Traits |= NotKnown;
    Zeros += N.Size == 0;
  }
  settle(Result, Scalar, Slack, Traits | (Zeros > 1 ? EitherSign : 0), Flags);
}

bool fitsInteger(const Instruction &I, const BoundedValue &L,
                 const Type *Scalar) {
  APSInt Int(I.getType()->getScalarSizeInBits(), isa<FPToUIInst>(I));
  bool Exact = false;
  return floatOf(L, Scalar).convertToInteger(Int, APFloat::rmTowardZero,
                                             &Exact) != APFloat::opInvalidOp;
}

/// The flags of I, and those that stand for what a device may do to it.
FastMathFlags freedomOf(const Instruction &I, const Freedom &Given) {
  FastMathFlags Flags = flagsOf(I);
  if (Given.Vulkan) {
    Flags.setAllowReciprocal();
    Flags.setApproxFunc();
  }
  if (Given.MatrixUnit)
    Flags.setAllowReassoc();
  return Flags;
}

/// Lets denormal lanes be zero instead.
void allowFlushing(MutableArrayRef<BoundedValue> Lanes, const Type *Ty) {
  if (!Ty->isFPOrFPVectorTy())
    return;
  Real SmallestNormal = Format(Ty->getScalarType(), 0).SmallestNormal;
  for (BoundedValue &L : Lanes) {
    Number N(L, Ty->getScalarType());
    N.mayFlush(SmallestNormal);
    if (N.Traits & Inexact)
      L.Slack = std::max<double>(N.Error, 2 * SignOnly);
  }
}

/// Bounds an operation whose operands and results may be flushed.
void boundFlushing(const Operation &Op,
                   function_ref<void(const Operation &)> Bound) {
  std::vector<std::vector<BoundedValue>> Copies(Op.In.begin(), Op.In.end());
  Operation Flushed = Op;
  for (auto [Index, Lanes] : enumerate(Copies)) {
    allowFlushing(Lanes, Op.Inst.getOperand(Index)->getType());
    Flushed.In[Index] = Lanes;
  }
  Bound(Flushed);
  allowFlushing(Op.Out, Op.Inst.getType());
}

/// A number that is added, and its lane if it may be a sum itself.
using Addend = std::pair<Number, BoundedValue>;

/// In another order, terms that have cancelled long ago may meet the next one.
/// So a sum of n terms gets n roundings of all their magnitudes, less what its
/// two parts have got already.
double reorderedSlack(BoundedValue &Result, const Type *Scalar,
                      std::array<Addend, 2> Parts, const Format &F) {
  Number All = Parts[0].first + Parts[1].first;
  Real Mass = 0, Charged = 0;
  Result.Terms = 0;
  for (const auto &[N, L] : Parts) {
    Mass += std::max<Real>(L.Mass, N.Size);
    Result.Terms += std::max(L.Terms, 1U);
    Charged += N.Traits & Inexact ? Real(L.Mass) * L.Terms : 0;
  }
  Result.Mass = std::min<Real>(Mass, std::numeric_limits<float>::max());
  if (!(All.Traits & (Inexact | Fractional | Infinite)) && Mass <= F.ExactUpTo)
    return 0;
  int Precision = APFloat::semanticsPrecision(Scalar->getFltSemantics());
  All.addError(std::ldexp(Mass * Result.Terms - Charged, 1 - Precision));
  return F.slack(Mass, 0) == Unknown ? Unknown
                                     : sumSlack(All, /*Free=*/true, F);
}

/// Op's operands are floating-point, but for a second one such as an exponent.
void boundLane(const Operation &Op, size_t Index, const Format &F,
               const Freedom &Given) {
  const Instruction &I = Op.Inst;
  const Type *From = I.getOperand(0)->getType()->getScalarType();
  FastMathFlags Flags = freedomOf(I, Given);
  std::array<Number, 3> In;
  unsigned Traits = 0;
  for (unsigned N = 0; N < Op.In.size() && N < In.size(); ++N) {
    if (I.getOperand(N)->getType()->isFPOrFPVectorTy())
      In[N] = Number(Op.in(N, Index), From);
    if (Given.MatrixUnit && N < 2 &&
        (isa<CallInst>(I) || I.getOpcode() == Instruction::FMul))
      asUnitOperand(In[N], Given);
    Traits |= In[N].Traits | (Op.in(N, Index).known() ? 0 : NotKnown);
  }
  const Number &A = In[0], &B = In[1];
  auto Value = [&](unsigned N) { return realOf(Op.in(N, Index), From); };
  auto Give = [&](double Slack) {
    settle(Op.Out[Index], I.getType()->getScalarType(), Slack, Traits, Flags);
  };
  bool Reorder = Flags.allowReassoc();
  auto GiveSum = [&](const Addend &First, unsigned Second, bool Free) {
    Give(Reorder && !I.getType()->isVectorTy()
             ? reorderedSlack(Op.Out[Index], From,
                              {First, Addend(In[Second], Op.in(Second, Index))},
                              F)
             : sumSlack(First.first + In[Second], Free, F));
  };

  switch (I.getOpcode()) {
  case Instruction::FAdd:
  case Instruction::FSub:
    return GiveSum({A, Op.in(0, Index)}, 1, Reorder);
  case Instruction::FMul:
    // Contraction skips the rounding of the product, so it is charged here.
    return Give(sumSlack(A * B, Reorder || Flags.allowContract(), F));
  case Instruction::FDiv:
    return Give(quotientSlack(A, B, Flags, F));
  case Instruction::FNeg:
  case Instruction::FPExt:
    return Give(A.Error);
  case Instruction::FPTrunc:
    // Contraction with a widening skips this rounding.
    return Give(sumSlack(A, Flags.allowContract(), F));
  case Instruction::FCmp:
    return Give((Traits & Inexact) &&
                        std::abs(Value(0) - Value(1)) <= A.Error + B.Error
                    ? Unknown
                    : 0);
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return Give(fitsInteger(I, Op.in(0, Index), From) &&
                        std::trunc(Value(0) - A.Error) ==
                            std::trunc(Value(0) + A.Error)
                    ? 0
                    : Unknown);
  default:
    break;
  }

  const auto *Call = dyn_cast<CallInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::fabs:
    return Give(A.Error);
  case Intrinsic::fmuladd:
    return GiveSum({A * B, {}}, 2, /*Free=*/true);
  case Intrinsic::fma:
    return GiveSum({A * B, {}}, 2, Reorder || Given.Vulkan);
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::maximum:
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum:
    return settleChoice(Op.Out[Index], {Op.in(0, Index), Op.in(1, Index)}, From,
                        Flags);
  case Intrinsic::copysign:
    return Give(
        (B.Traits & NotANumber) ||
                ((B.Traits || Flags.noSignedZeros()) && B.Size <= B.Error)
            ? Unknown
            : A.Error);
  case Intrinsic::sqrt:
    if (!(Traits & Inexact) && !Flags.approxFunc())
      return Give(0);
    return Give(
        Value(0) - A.Error > F.SmallestNormal && !(Traits & Infinite)
            ? F.slack(std::sqrt(A.Size), A.Error / std::sqrt(A.Size - A.Error))
            : Unknown);
  case Intrinsic::ceil:
  case Intrinsic::floor:
  case Intrinsic::nearbyint:
  case Intrinsic::rint:
  case Intrinsic::round:
  case Intrinsic::roundeven:
  case Intrinsic::trunc:
    return Give(Traits & (Inexact | EitherSign) ? Unknown : 0);
  default:
    // Nothing is known of how steep any other function is, or of how well a
    // device computes it.
    return Give(Given.Vulkan || (Traits & (Inexact | EitherSign)) ? Unknown
                                                                  : 0);
  }
}

/// The slack of a product of many factors, in any order if Free.
double factorsSlack(ArrayRef<Number> Factors, bool Free, const Format &F) {
  Number All = Factors.front();
  for (const Number &N : Factors.drop_front())
    All = All * N;
  if ((!Free && !(All.Traits & Inexact)) || (All.Traits & NotANumber))
    return 0;
  // Some order takes all the large factors first, and some all the small ones.
  Real Most = 1, Least = 1;
  for (const Number &N : Factors) {
    Most *= std::max<Real>(1, N.Size + N.Error);
    if (N.Size + N.Error > 0)
      Least *= std::clamp<Real>(N.Size - N.Error, 0, 1);
  }
  if (Least < 2 * F.SmallestNormal || F.slack(Most, 0) == Unknown)
    return Unknown;
  return sumSlack(All, Free, F);
}

void boundLanes(const Operation &Op, const Freedom &Given) {
  const Instruction &I = Op.Inst;
  FastMathFlags Flags = freedomOf(I, Given);
  bool Plain =
      isa<BinaryOperator, UnaryOperator, FCmpInst, FPExtInst, FPTruncInst>(I);
  if (Plain && Flags.none() && allExact(Op)) {
    for (BoundedValue &L : Op.Out)
      L.Slack = 0;
    return;
  }
  // Estimates of reciprocals and roots are refined to a few roundings. Vulkan
  // allows a quotient 2.5 ULP and a root 4.5.
  unsigned Roundings = 1;
  if (isa<CallInst>(I) || I.getOpcode() == Instruction::FDiv)
    Roundings = Given.Vulkan                                    ? 6
                : Flags.approxFunc() || Flags.allowReciprocal() ? 4
                                                                : 2;
  if (Flags.allowReassoc())
    Roundings += Given.Depth;
  Type *Rounded = I.getType()->isFPOrFPVectorTy() ? I.getType()
                                                  : I.getOperand(0)->getType();
  Format F(Rounded->getScalarType(), Roundings,
           Given.Vulkan || Given.MatrixUnit);
  for (size_t Index = 0; Index < Op.Out.size(); ++Index)
    boundLane(Op, Index, F, Given);
}

void boundTotal(const Operation &Op, const Freedom &Given) {
  const Type *Scalar = Op.Inst.getType();
  FastMathFlags Flags = flagsOf(Op.Inst);
  BoundedValue &Result = Op.Out[0];
  if (Scalar->isIntegerTy()) {
    Result.Slack = allExact(Op) ? 0 : Unknown;
    return;
  }
  if (Op.In.size() == 1)
    return settleChoice(Result, Op.In[0], Scalar, Flags);

  SmallVector<Number> Terms;
  Number Sum;
  for (ArrayRef<BoundedValue> Lanes : Op.In)
    for (const BoundedValue &L : Lanes)
      Sum = Sum + Terms.emplace_back(L, Scalar);
  // A flush on the way does no more harm than another order.
  bool Free = Flags.allowReassoc() || Given.Vulkan;
  Format F(Scalar, Terms.size() + (Free ? Given.Depth : 0), Given.Vulkan);
  bool Adds =
      cast<CallInst>(Op.Inst).getIntrinsicID() == Intrinsic::vector_reduce_fadd;
  settle(Result, Scalar,
         Adds ? sumSlack(Sum, Free, F) : factorsSlack(Terms, Free, F),
         Sum.Traits, Flags);
}

} // namespace

void boundElementwise(const Operation &Op, const Freedom &Given) {
  auto Bound = [&](const Operation &On) { boundLanes(On, Given); };
  Given.Vulkan ? boundFlushing(Op, Bound) : Bound(Op);
}

void boundReduction(const Operation &Op, const Freedom &Given) {
  auto Bound = [&](const Operation &On) { boundTotal(On, Given); };
  Given.Vulkan ? boundFlushing(Op, Bound) : Bound(Op);
}

void applyFlags(const Instruction &I, MutableArrayRef<BoundedValue> Lanes) {
  const Type *Scalar = I.getType()->getScalarType();
  FastMathFlags Flags = flagsOf(I);
  Flags.setAllowReassoc(false);
  if (Flags.any() && Scalar->isFloatingPointTy())
    for (BoundedValue &L : Lanes)
      settle(L, Scalar, L.Slack, 0, Flags);
}

} // namespace matlens::run
