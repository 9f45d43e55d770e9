#include "analyzer/count/walk/Arithmetic.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace matlens::walk {
namespace {

/// With it, `1 << n` comes to 64.
constexpr int64_t UsualShift = 6;

Scalar erratic(int64_t Number, const Scalar &A, const Scalar &B) {
  Scalar Out = Scalar::of(Number);
  Out.Erratic = A.movesAt() | B.movesAt();
  return Out;
}

Scalar unknownFrom(const Scalar &A, const Scalar &B) {
  return Scalar::unknown(causeOf(A, B), A.movesAt() | B.movesAt());
}

/// Nothing where the operation is undefined.
std::optional<APInt> fold(unsigned Opcode, const APInt &A, const APInt &B) {
  if (Instruction::isIntDivRem(Opcode) && B.isZero())
    return std::nullopt;
  switch (Opcode) {
  case Instruction::UDiv:
    return A.udiv(B);
  case Instruction::SDiv:
    return A.sdiv(B);
  case Instruction::URem:
    return A.urem(B);
  case Instruction::SRem:
    return A.srem(B);
  case Instruction::Shl:
    return A.shl(B);
  case Instruction::LShr:
    return A.lshr(B);
  case Instruction::AShr:
    return A.ashr(B);
  case Instruction::And:
    return A & B;
  case Instruction::Or:
    return A | B;
  default:
    return A ^ B;
  }
}

/// Keeps only the slopes that are multiples of \p Unit.
Scalar inStepsOf(const Scalar &A, int64_t Unit) {
  Scalar Out = A;
  for (const Slope &S : A.slopes())
    if (S.Step % Unit != 0)
      Out.makeErratic(levelBit(S.Level));
  return Out;
}

Scalar belowZero(const Scalar &A) { return difference(Scalar::of(-1), A); }

} // namespace

bool Arithmetic::staysNegative(const Scalar &A) {
  if (!A.slopes().empty())
    Ahead.require(A.Number < 0 ? belowZero(A) : A);
  return A.Number < 0;
}

Scalar Arithmetic::addressOf(Scalar A, uint64_t Bytes) {
  if (!A.Base)
    return A;
  ReliedOn = {A.Base, Bytes};
  int64_t Start = int64_t{A.Base} << 16;
  A = advanced(A, A.IsNegated ? -Start : Start, 1);
  A.Base = 0;
  A.IsNegated = false;
  return A;
}

Scalar Arithmetic::truncate(Scalar A, unsigned Bits) {
  if (!A.IsKnown)
    return A;
  if (Bits < 32)
    A = addressOf(A, Bits < 6 ? 1U << Bits : ObjectAlignment);
  A.Number = SignExtend64(A.Number, Bits);
  if (Bits < 8) {
    A.makeErratic(A.movesAt());
  } else if (Bits < 32 && !A.slopes().empty()) {
    // Wider counters are taken not to wrap.
    Ahead.require(difference(Scalar::of(maxIntN(Bits)), A));
    Ahead.require(difference(A, Scalar::of(minIntN(Bits))));
  }
  return A;
}

Scalar Arithmetic::zeroExtend(Scalar A, unsigned FromBits) {
  if (A.isNumber() && FromBits < 64 && staysNegative(A))
    A.Number &= maskTrailingOnes<uint64_t>(FromBits);
  return A;
}

Scalar Arithmetic::multiply(const Scalar &A, const Scalar &B) {
  if (A.isFixed() || B.isFixed())
    return A.isFixed() ? scaled(B, A.Number) : scaled(A, B.Number);
  if (!A.IsKnown || !B.IsKnown) {
    Scalar Out = unknownFrom(A, B);
    const Scalar &Counter = A.movesAt() ? A : B, &Stride = A.movesAt() ? B : A;
    if (Counter.movesAt() && !Counter.Why.FreshAt && !Stride.IsKnown &&
        !Stride.movesAt() && Stride.Why.How == Cause::Adds)
      Out.Why = {.Raises = Stride.Why.Raises, .Hint = 1, .How = Cause::Steps};
    return Out;
  }
  // The outer of the two is fixed while the inner one moves.
  bool FirstIsOuter = A.movesAt() < B.movesAt();
  const Scalar &Outer = FirstIsOuter ? A : B;
  Scalar Out = scaled(FirstIsOuter ? B : A, Outer.Number);
  Out.makeErratic(Outer.movesAt() | A.Erratic | B.Erratic);
  return Out;
}

/// \p A is not negative.
Scalar Arithmetic::divide(const Scalar &A, int64_t Divisor, bool WantsRest) {
  Scalar Even = inStepsOf(A, Divisor);
  Scalar Out = Scalar::of(WantsRest ? A.Number % Divisor : A.Number / Divisor);
  Out.Erratic = Even.Erratic;
  if (!WantsRest)
    for (const Slope &S : Even.slopes())
      Out.setSlope(S.Level, S.Step / Divisor);
  return Out;
}

/// \p Mask is one run of ones: it rounds down, or takes a remainder.
Scalar Arithmetic::mask(const Scalar &A, int64_t Mask) {
  int64_t Unit = int64_t{1} << std::min(countr_zero(uint64_t(Mask)), 62);
  bool KeepsTop = Mask < 0 || (Mask >= INT32_MAX - Unit && !A.Base &&
                               A.Number >= 0 && A.Number < Mask);
  if (KeepsTop) {
    if (Mask > 0)
      Ahead.require(A);
    Scalar Out = inStepsOf(A, Unit);
    Out.Number &= Mask;
    return Out;
  }
  uint64_t Period = uint64_t(Mask) + Unit;
  Scalar Plain = addressOf(A, Period);
  Scalar Out = Scalar::of(Plain.Number & Mask);
  Out.Erratic =
      Period > INT32_MAX ? Plain.movesAt() : inStepsOf(Plain, Period).Erratic;
  return Out;
}

std::optional<Scalar> Arithmetic::withFixed(unsigned Opcode, const Scalar &A,
                                            int64_t B, unsigned Bits) {
  bool IsShift = Instruction::isShift(Opcode);
  if (IsShift && (B < 0 || B >= std::min(Bits, 63U)))
    return std::nullopt;
  if (Opcode == Instruction::Shl)
    return scaled(addressOf(A), int64_t{1} << B);
  if (Opcode == Instruction::Xor && B == -1 && Bits > 1)
    return belowZero(A);
  bool IsAnd = Opcode == Instruction::And;
  if (IsAnd && A.IsKnown && Bits > 1 && isShiftedMask_64(B))
    return mask(A, B);
  if (!IsShift && (!Instruction::isIntDivRem(Opcode) || B <= 0))
    return std::nullopt;

  int64_t Divisor = IsShift ? int64_t{1} << B : B;
  bool WantsRest = Opcode == Instruction::URem || Opcode == Instruction::SRem;
  if (!A.IsKnown) {
    Scalar Out = unknownFrom(A, Scalar::of(B));
    if (Out.Why.How == Cause::Spans && !WantsRest)
      Out.Why.Hint = std::max<int64_t>(Out.Why.Hint, 1) * Divisor;
    return Out;
  }
  Scalar Plain = addressOf(A, WantsRest ? Divisor : ObjectAlignment);
  if (staysNegative(Plain))
    return std::nullopt;
  return divide(Plain, Divisor, WantsRest);
}

Scalar Arithmetic::binary(unsigned Opcode, const Scalar &A, const Scalar &B,
                          unsigned Bits) {
  if (Opcode == Instruction::Add)
    return truncate(sum(A, B), Bits);
  if (Opcode == Instruction::Sub)
    return truncate(difference(A, B), Bits);
  if (Opcode == Instruction::Mul)
    return truncate(B.isFixed() && B.Number == -1
                        ? scaled(A, -1)
                        : multiply(addressOf(A), addressOf(B)),
                    Bits);
  // `false && unknown` is known.
  for (const Scalar *Side : {&A, &B})
    if (Side->isNumber() && Side->slopes().empty() &&
        ((Opcode == Instruction::And && Side->Number == 0) ||
         (Opcode == Instruction::Or && Side->Number == -1)))
      return *Side;
  if (B.isFixed() && !B.Base)
    if (std::optional<Scalar> Out = withFixed(Opcode, A, B.Number, Bits))
      return truncate(*Out, Bits);

  if (!A.IsKnown || !B.IsKnown) {
    Scalar Out = unknownFrom(A, B);
    if (A.IsKnown && !Instruction::isBitwiseLogicOp(Opcode) &&
        B.Why.How == Cause::Adds) {
      Out.Why.How = Cause::Steps;
      Out.Why.Hint = Opcode == Instruction::Shl ? UsualShift : 1;
    }
    return Out;
  }
  auto Wide = [&](const Scalar &S) {
    return APInt(Bits, addressOf(S).Number, /*isSigned=*/true,
                 /*implicitTrunc=*/true);
  };
  std::optional<APInt> Result = fold(Opcode, Wide(A), Wide(B));
  return Result ? erratic(Result->getSExtValue(), A, B) : Scalar();
}

Arithmetic::Comparison Arithmetic::compare(CmpInst::Predicate Test,
                                           const Scalar &A, const Scalar &B) {
  Comparison Out;
  auto Answer = [&](bool Holds, LevelSet Erratic) {
    Out.Holds = Scalar::of(Holds ? -1 : 0);
    Out.Holds.Erratic = Erratic;
    return Out;
  };
  LevelSet Erratic = A.Erratic | B.Erratic;
  if (CmpInst::isUnsigned(Test) && !A.Base) {
    bool FirstIsHuge = staysNegative(A), SecondIsHuge = staysNegative(B);
    if (FirstIsHuge != SecondIsHuge)
      return Answer(FirstIsHuge ==
                        (ICmpInst::isGT(Test) || ICmpInst::isGE(Test)),
                    Erratic);
  }
  bool IsBelow = A.Number < B.Number, IsEqual = A.Number == B.Number;
  bool Holds =
      ICmpInst::isEquality(Test) ? IsEqual == (Test == CmpInst::ICMP_EQ)
      : IsEqual ? CmpInst::isNonStrictPredicate(Test)
                : IsBelow == (ICmpInst::isLT(Test) || ICmpInst::isLE(Test));
  if (A.slopes().empty() && B.slopes().empty())
    return Answer(Holds, Erratic);

  Scalar Gap = difference(A, B);
  Erratic |= Gap.Erratic;
  if (ICmpInst::isEquality(Test) && IsEqual) {
    Ahead.require(Gap);
    Out.Margin = scaled(Gap, -1);
    return Answer(Holds, Erratic);
  }
  // Whether equal sides would still give this answer.
  bool AllowsEqual = Holds == CmpInst::isTrueWhenEqual(Test);
  bool FirstIsLess =
      IsEqual ? Holds == (ICmpInst::isLT(Test) || ICmpInst::isLE(Test))
              : IsBelow;
  Out.Margin = advanced(FirstIsLess ? scaled(Gap, -1) : Gap, -1, !AllowsEqual);
  return Answer(Holds, Erratic);
}

Scalar Arithmetic::extreme(CmpInst::Predicate Test, const Scalar &A,
                           const Scalar &B) {
  if (!A.IsKnown || !B.IsKnown || A.Base != B.Base) {
    Scalar Out = unknownFrom(A, B);
    Out.Base = A.Base;
    return Out;
  }
  Comparison First = compare(Test, A, B);
  Ahead.require(First.Margin);
  Scalar Out = First.Holds.Number ? A : B;
  Out.makeErratic(First.Holds.Erratic);
  return Out;
}

} // namespace matlens::walk
