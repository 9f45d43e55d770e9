// With unit roundoff u, a sum of products in which no term is rounded more than
// n times lies within ((1 + u)^n - 1) * sum |a||b| of the true sum, in any
// order, fused or not. The literal reading and the lowering may each be that
// far off, so they differ by at most twice as much.
//
// That bound is too wide to see a lost term in a long bfloat sum. But small
// whole numbers add up exactly in any order, and those results get no slack.

#include "analyzer/run/Rounding.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/IntrinsicInst.h"

#include <cmath>

using namespace llvm;

namespace matlens::run {
namespace {

using Real = long double;

/// What Roundings roundings can do to a value of one type.
struct Format {
  Real Relative, Absolute, SmallestNormal, Largest, ExactUpTo;

  Format(const Type *Scalar, unsigned Roundings) {
    const fltSemantics &S = Scalar->getFltSemantics();
    int Precision = APFloat::semanticsPrecision(S);
    // realOf() rounds wider types, so they count as a little less than double.
    bool Wide = Precision > 53;
    Real Unit = std::ldexp(1.0L, Wide ? -51 : -Precision);
    SmallestNormal = std::ldexp(1.0L, APFloat::semanticsMinExponent(S));
    Relative = 2 * std::expm1(Roundings * std::log1p(Unit));
    Absolute = 4 * Roundings * Unit * SmallestNormal;
    Largest = std::ldexp(2 - 2 * Unit, APFloat::semanticsMaxExponent(S));
    ExactUpTo = Wide ? -1 : std::ldexp(1.0L, Precision - 1);
  }

  /// The slack of a result of this size whose operands bring in this error.
  double slack(Real Size, Real Inherited) const {
    Real Error = Inherited + Relative * (Size + Inherited) + Absolute;
    if (!(Size + Error < Largest))
      return Unknown;
    return std::max(static_cast<double>(Error), 2 * SignOnly);
  }
};

/// What is true of a number, or of any number in a sum.
enum Trait : uint8_t {
  NotKnown = 1,
  Inexact = 2,
  EitherSign = 4,
  NotANumber = 8,
  Infinite = 16,
  Fractional = 32,
};

/// Size and Error are 0 unless the number is known and finite.
struct Number {
  Real Size = 0, Error = 0;
  unsigned Traits = 0;

  Number() = default;
  Number(const Lane &L, const Type *Scalar) {
    Real Value = realOf(L, Scalar);
    if (!L.known()) {
      Traits = NotKnown;
    } else if (!std::isfinite(Value)) {
      Traits = std::isnan(Value) ? NotANumber : Infinite;
    } else {
      Size = std::abs(Value);
      Error = L.Slack == SignOnly ? 0 : L.Slack;
      Traits = (Error > 0 ? Inexact : 0) |
               (L.Slack == SignOnly ? EitherSign : 0) |
               (Size > 0x1p53 || Size != int64_t(Size) ? Fractional : 0);
    }
  }

  Number operator+(const Number &Other) const {
    Number Sum = *this;
    Sum.Size += Other.Size;
    Sum.Error += Other.Error;
    Sum.Traits |= Other.Traits;
    return Sum;
  }

  Number operator*(const Number &Other) const {
    Number Term;
    Term.Size = Size * Other.Size;
    Term.Error = Error * (Other.Size + Other.Error) + Size * Other.Error;
    Term.Traits = Traits | Other.Traits;
    return Term;
  }
};

FastMathFlags flagsOf(const Instruction &I) {
  return isa<FPMathOperator>(I) ? I.getFastMathFlags() : FastMathFlags();
}

bool isPoison(unsigned Traits, FastMathFlags Flags) {
  return (Traits & NotKnown) || (Flags.noNaNs() && (Traits & NotANumber)) ||
         (Flags.noInfs() && (Traits & Infinite));
}

bool allExact(const Operation &Op) {
  return all_of(Op.In, [](ArrayRef<Lane> Lanes) {
    return all_of(Lanes, [](const Lane &L) { return L.Slack == 0; });
  });
}

/// Free says whether the sum may be rounded in other ways than the literal one.
double sumSlack(const Number &Sum, bool Free, const Format &F) {
  if ((!Free && !(Sum.Traits & Inexact)) || (Sum.Traits & NotANumber))
    return 0;
  if (Sum.Traits & Infinite)
    return Unknown;
  if (!(Sum.Traits & (Inexact | Fractional)) && Sum.Size <= F.ExactUpTo)
    return 0;
  return F.slack(Sum.Size, Sum.Error);
}

/// Gives a result its slack, after what the flags and the operands' traits add.
void settle(Lane &Result, const Type *Scalar, double Slack, unsigned Traits,
            FastMathFlags Flags) {
  Result.Slack = isPoison(Traits, Flags) ? Unknown : Slack;
  if (!Result.known() || !Scalar->isFloatingPointTy())
    return;
  Number N(Result, Scalar);
  if (N.Traits & (NotANumber | Infinite))
    Result.Slack = isPoison(N.Traits, Flags) ? Unknown : 0;
  else if (Slack == 0 && N.Size == 0 &&
           ((Traits & EitherSign) || Flags.noSignedZeros() ||
            Flags.allowReassoc()))
    Result.Slack = SignOnly;
}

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
void settleChoice(Lane &Result, ArrayRef<Lane> Candidates, const Type *Scalar,
                  FastMathFlags Flags) {
  double Slack = 0;
  unsigned Traits = 0, Zeros = 0;
  for (const Lane &L : Candidates) {
    Number N(L, Scalar);
    Slack = std::max<double>(Slack, N.Error);
    Traits |= N.Traits;
    if ((N.Traits & NotANumber) && floatOf(L, Scalar).isSignaling())
      Traits |= NotKnown;
    Zeros += N.Size == 0;
  }
  settle(Result, Scalar, Slack, Traits | (Zeros > 1 ? EitherSign : 0), Flags);
}

bool fitsInteger(const Instruction &I, const Lane &L, const Type *Scalar) {
  APSInt Int(I.getType()->getScalarSizeInBits(), isa<FPToUIInst>(I));
  bool Exact = false;
  return floatOf(L, Scalar).convertToInteger(Int, APFloat::rmTowardZero,
                                             &Exact) != APFloat::opInvalidOp;
}

/// Op's operands are floating-point, but for a second one such as an exponent.
void boundLane(const Operation &Op, size_t Index, const Format &F) {
  const Instruction &I = Op.Inst;
  const Type *From = I.getOperand(0)->getType()->getScalarType();
  FastMathFlags Flags = flagsOf(I);
  std::array<Number, 3> In;
  unsigned Traits = 0;
  for (unsigned N = 0; N < Op.In.size() && N < In.size(); ++N) {
    if (I.getOperand(N)->getType()->isFPOrFPVectorTy())
      In[N] = Number(Op.in(N, Index), From);
    Traits |= In[N].Traits | (Op.in(N, Index).known() ? 0 : NotKnown);
  }
  const auto &[A, B, C] = In;
  auto Value = [&](unsigned N) { return realOf(Op.in(N, Index), From); };
  auto Give = [&](double Slack) {
    settle(Op.Out[Index], I.getType()->getScalarType(), Slack, Traits, Flags);
  };
  bool Reorder = Flags.allowReassoc();

  switch (I.getOpcode()) {
  case Instruction::FAdd:
  case Instruction::FSub:
    return Give(sumSlack(A + B, Reorder, F));
  case Instruction::FMul:
    // Contraction skips the rounding of the product, so it is charged here.
    return Give(sumSlack(A * B, Reorder || Flags.allowContract(), F));
  case Instruction::FDiv:
    return Give(quotientSlack(A, B, Flags, F));
  case Instruction::FNeg:
  case Instruction::FPExt:
    return Give(A.Error);
  case Instruction::FPTrunc:
    return Give(sumSlack(A, /*Free=*/false, F));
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
    return Give(sumSlack(A * B + C, /*Free=*/true, F));
  case Intrinsic::fma:
    return Give(sumSlack(A * B + C, Reorder, F));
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
  default:
    // Nothing is known of how steep any other function is.
    return Give(Traits & (Inexact | EitherSign) ? Unknown : 0);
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

} // namespace

void boundElementwise(const Operation &Op, unsigned Depth) {
  const Instruction &I = Op.Inst;
  FastMathFlags Flags = flagsOf(I);
  bool Plain =
      isa<BinaryOperator, UnaryOperator, FCmpInst, FPExtInst, FPTruncInst>(I);
  if (Plain && Flags.none() && allExact(Op)) {
    for (Lane &L : Op.Out)
      L.Slack = 0;
    return;
  }
  // Estimates of reciprocals and roots are refined to a few roundings.
  unsigned Roundings = 1;
  if (isa<CallInst>(I) || I.getOpcode() == Instruction::FDiv)
    Roundings = Flags.approxFunc() || Flags.allowReciprocal() ? 4 : 2;
  if (Flags.allowReassoc())
    Roundings += Depth;
  Type *Rounded = I.getType()->isFPOrFPVectorTy() ? I.getType()
                                                  : I.getOperand(0)->getType();
  Format F(Rounded->getScalarType(), Roundings);
  for (size_t Index = 0; Index < Op.Out.size(); ++Index)
    boundLane(Op, Index, F);
}

void boundProduct(const Operation &Op, const Product &P, unsigned Depth) {
  const Type *Scalar = Op.Inst.getType()->getScalarType();
  FastMathFlags Flags = flagsOf(Op.Inst);
  if (Flags.none() && allExact(Op)) {
    for (Lane &L : Op.Out)
      L.Slack = 0;
    return;
  }
  bool Float = Scalar->isFloatingPointTy();
  auto ToNumber = [&](const Lane &L) {
    Number N;
    N.Traits = L.known() ? 0 : NotKnown;
    return Float ? Number(L, Scalar) : N;
  };
  auto Left = to_vector(map_range(Op.In[0], ToNumber));
  auto Right = to_vector(map_range(Op.In[1], ToNumber));
  std::optional<Format> F;
  if (Float)
    F.emplace(Scalar, std::max(P.K, Flags.allowReassoc() ? Depth : 0));
  bool Free = Flags.allowContract() || Flags.allowReassoc();
  for (unsigned C = 0; C < P.N; ++C)
    for (unsigned R = 0; R < P.M; ++R) {
      Number Sum;
      for (unsigned K = 0; K < P.K; ++K)
        Sum = Sum + Left[P.Left(R, K)] * Right[P.Right(K, C)];
      settle(Op.Out[P.Result(R, C)], Scalar, F ? sumSlack(Sum, Free, *F) : 0,
             Sum.Traits, Flags);
    }
}

void boundReduction(const Operation &Op, unsigned Depth) {
  const Type *Scalar = Op.Inst.getType();
  FastMathFlags Flags = flagsOf(Op.Inst);
  Lane &Result = Op.Out[0];
  if (Scalar->isIntegerTy()) {
    Result.Slack = allExact(Op) ? 0 : Unknown;
    return;
  }
  if (Op.In.size() == 1)
    return settleChoice(Result, Op.In[0], Scalar, Flags);

  SmallVector<Number> Terms;
  Number Sum;
  for (ArrayRef<Lane> Lanes : Op.In)
    for (const Lane &L : Lanes)
      Sum = Sum + Terms.emplace_back(L, Scalar);
  bool Free = Flags.allowReassoc();
  Format F(Scalar, Terms.size() + (Free ? Depth : 0));
  bool Adds =
      cast<CallInst>(Op.Inst).getIntrinsicID() == Intrinsic::vector_reduce_fadd;
  settle(Result, Scalar,
         Adds ? sumSlack(Sum, Free, F) : factorsSlack(Terms, Free, F),
         Sum.Traits, Flags);
}

void applyFlags(const Instruction &I, MutableArrayRef<Lane> Lanes) {
  const Type *Scalar = I.getType()->getScalarType();
  FastMathFlags Flags = flagsOf(I);
  Flags.setAllowReassoc(false);
  if (Flags.any() && Scalar->isFloatingPointTy())
    for (Lane &L : Lanes)
      settle(L, Scalar, L.Slack, 0, Flags);
}

} // namespace matlens::run
