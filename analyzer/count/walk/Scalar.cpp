#include "analyzer/count/walk/Scalar.h"

using namespace llvm;

namespace matlens::walk {

static int64_t wrappingSum(int64_t A, int64_t B) {
  return int64_t(uint64_t(A) + uint64_t(B));
}

static int64_t wrappingProduct(int64_t A, int64_t B) {
  return int64_t(uint64_t(A) * uint64_t(B));
}

Cause Cause::negated() const {
  Cause Opposite = *this;
  if (How == Adds || How == Spans)
    std::swap(Opposite.Raises, Opposite.Lowers);
  return Opposite;
}

int64_t Scalar::slopeAt(unsigned Level) const {
  for (const Slope &S : slopes())
    if (S.Level == Level)
      return S.Step;
  return 0;
}

void Scalar::setSlope(unsigned Level, int64_t Step) {
  Slope *First = Slopes.data(), *End = First + SlopeCount;
  Slope *At = std::find_if(First, End,
                           [&](const Slope &S) { return S.Level >= Level; });
  bool Exists = At != End && At->Level == Level;
  if (Step == 0 || (Erratic & levelBit(Level))) {
    if (Exists) {
      std::copy(At + 1, End, At);
      --SlopeCount;
    }
  } else if (Exists) {
    At->Step = Step;
  } else if (SlopeCount < Slopes.size()) {
    std::copy_backward(At, End, End + 1);
    *At = {Step, Level};
    ++SlopeCount;
  } else {
    makeErratic(levelBit(std::min(First->Level, Level)));
    setSlope(Level, Step);
  }
}

void Scalar::makeErratic(LevelSet Levels) {
  Erratic |= Levels;
  Slope *First = Slopes.data();
  SlopeCount = std::remove_if(First, First + SlopeCount,
                              [&](const Slope &S) {
                                return (Erratic & levelBit(S.Level)) != 0;
                              }) -
               First;
}

LevelSet Scalar::movesAt() const {
  LevelSet Levels = Erratic;
  for (const Slope &S : slopes())
    Levels |= levelBit(S.Level);
  return Levels;
}

bool Scalar::isSameAs(const Scalar &Other) const {
  return IsKnown == Other.IsKnown && Base == Other.Base &&
         IsNegated == Other.IsNegated && slopes() == Other.slopes() &&
         (IsKnown ? Number == Other.Number
                  : Why.Raises == Other.Why.Raises &&
                        Why.Lowers == Other.Why.Lowers);
}

Cause causeOf(const Scalar &A, const Scalar &B) {
  if (A.IsKnown || B.IsKnown)
    return A.IsKnown ? B.Why : A.Why;
  bool TakesSecond = !A.Why.namesInput() ||
                     (B.Why.How == Cause::Steps && A.Why.How != Cause::Steps);
  Cause Both = TakesSecond ? B.Why : A.Why;
  if (A.Why.How == Cause::Adds && B.Why.How == Cause::Adds) {
    Both.Raises = A.Why.Raises ? A.Why.Raises : B.Why.Raises;
    Both.Lowers = A.Why.Lowers ? A.Why.Lowers : B.Why.Lowers;
  }
  Both.FreshAt = std::max(A.Why.FreshAt, B.Why.FreshAt);
  return Both;
}

Scalar sum(const Scalar &A, const Scalar &B) {
  Scalar Out = A;
  Out.Number = wrappingSum(A.Number, B.Number);
  if (B.Erratic)
    Out.makeErratic(B.Erratic);
  for (const Slope &S : B.slopes())
    Out.setSlope(S.Level, wrappingSum(Out.slopeAt(S.Level), S.Step));
  Out.IsKnown = A.IsKnown && B.IsKnown;
  if (!Out.IsKnown) {
    Out.Why = causeOf(A, B);
    if (Out.Why.How == Cause::Packs)
      Out.Why.How = Cause::Adds;
  }
  if (!B.Base)
    return Out;
  Out.Base = A.Base ? 0 : B.Base;
  Out.IsNegated = !A.Base && B.IsNegated;
  if (A.Base && (A.Base != B.Base || A.IsNegated == B.IsNegated)) {
    Out.IsKnown = false;
    Out.Why = {.Raises = A.IsNegated ? B.Base : A.Base,
               .Lowers = A.IsNegated ? A.Base : B.Base,
               .How = Cause::Spans};
  }
  return Out;
}

Scalar scaled(const Scalar &A, int64_t Factor) {
  if (Factor == 0)
    return Scalar::of(0);
  Scalar Out = A;
  Out.Number = wrappingProduct(A.Number, Factor);
  for (const Slope &S : A.slopes())
    Out.setSlope(S.Level, wrappingProduct(S.Step, Factor));
  if (Factor < 0) {
    Out.Why = A.Why.negated();
    Out.IsNegated = A.Base && !A.IsNegated;
  }
  return Out;
}

Scalar advanced(const Scalar &A, int64_t Step, uint64_t Iterations) {
  Scalar Out = A;
  Out.Number = wrappingSum(A.Number, wrappingProduct(Step, Iterations));
  return Out;
}

} // namespace matlens::walk
