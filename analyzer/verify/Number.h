// The arithmetic of error bounds.
//
// With unit roundoff u, a sum of products in which no term is rounded more than
// n times lies within ((1 + u)^n - 1) * sum |a||b| of the true sum, in any
// order, fused or not. The literal reading and the lowering may each be that
// far off, so they differ by at most twice as much.
//
// That bound is too wide to see a lost term in a long bfloat sum. But small
// whole numbers add up exactly in any order, and those results get no slack.

#pragma once

#include "analyzer/verify/Rounding.h"

#include "llvm/IR/FMF.h"
#include "llvm/IR/Type.h"

#include <cmath>

namespace matlens::run {

using Real = long double;

/// What Roundings roundings can do to a value of one type. Where denormals may
/// be flushed, each of them may lose a whole one.
struct Format {
  Real Relative, Absolute, SmallestNormal, Largest, ExactUpTo;

  Format(const llvm::Type *Scalar, unsigned Roundings, bool Flushes = false) {
    const llvm::fltSemantics &S = Scalar->getFltSemantics();
    int Precision = llvm::APFloat::semanticsPrecision(S);
    // realOf() rounds wider types, so they count as a little less than double.
    bool Wide = Precision > 53;
    Real Unit = std::ldexp(1.0L, Wide ? -51 : -Precision);
    SmallestNormal = std::ldexp(1.0L, llvm::APFloat::semanticsMinExponent(S));
    Relative = 2 * std::expm1(Roundings * std::log1p(Unit));
    Absolute = 4 * Roundings * (Flushes ? 1 : Unit) * SmallestNormal;
    Largest = std::ldexp(2 - 2 * Unit, llvm::APFloat::semanticsMaxExponent(S));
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
  Number(const BoundedValue &L, const llvm::Type *Scalar) {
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

  void addError(Real More) {
    Error += More;
    Traits |= More > 0 ? Inexact : 0;
  }

  /// Allows for being taken as zero when below SmallestNormal.
  void mayFlush(Real SmallestNormal) {
    if (Size > Error && Size - Error < SmallestNormal)
      addError(Size - Error);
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

llvm::FastMathFlags flagsOf(const llvm::Instruction &I);
bool allExact(const Operation &Op);

/// Allows for what a matrix unit may do to an operand.
void asUnitOperand(Number &N, const Freedom &Given);

/// Free says whether the sum may be rounded in other ways than the literal one.
double sumSlack(const Number &Sum, bool Free, const Format &F);

/// Gives a result its slack, after what the flags and the operands' traits add.
void settle(BoundedValue &Result, const llvm::Type *Scalar, double Slack,
            unsigned Traits, llvm::FastMathFlags Flags);

} // namespace matlens::run
