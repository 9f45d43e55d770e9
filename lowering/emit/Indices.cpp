// The builder's arithmetic on indices and sizes.

#include "lowering/emit/Builder.h"

#include <numeric>

using namespace llvm;

namespace matlens {

Value *Builder::valueOf(Extent Size) {
  return Size.Count ? Size.Count : getInt64(Size.Fixed);
}

Index Builder::add(Index A, Index B) {
  if (!A.Variable || !B.Variable)
    return A.Variable ? A + B.Offset : B + A.Offset;
  return {A.Offset + B.Offset, untagged().CreateAdd(A.Variable, B.Variable),
          std::gcd(A.Step, B.Step)};
}

Index Builder::times(Index At, unsigned Factor) {
  if (At.Variable && Factor != 1)
    At.Variable = untagged().CreateMul(At.Variable, getInt64(Factor));
  return {At.Offset * Factor, At.Variable, At.Step * Factor};
}

std::pair<Index, Index> Builder::divide(Index At, unsigned Divisor) {
  if (Divisor == 1)
    return {At, {}};
  IRBuilder<> Plain = untagged();
  auto Quotient = [&](Value *V) {
    return Plain.CreateUDiv(V, getInt64(Divisor));
  };
  if (!At.Variable || At.Step % Divisor == 0)
    return {{At.Offset / Divisor, At.Variable ? Quotient(At.Variable) : nullptr,
             std::max<uint64_t>(At.Step / Divisor, 1)},
            {At.Offset % Divisor}};
  Value *Whole = At.Offset ? Plain.CreateAdd(At.Variable, getInt64(At.Offset))
                           : At.Variable;
  Index Group{0, Quotient(Whole)};
  return {Group, {0, Plain.CreateURem(Whole, getInt64(Divisor))}};
}

Extent Builder::times(Extent Size, unsigned Factor) {
  Size.Fixed *= Factor;
  if (Size.Count && Factor != 1)
    Size.Count = untagged().CreateMul(Size.Count, getInt64(Factor));
  return Size.inStepsOf(Size.Multiple * Factor);
}

Extent Builder::divideUp(Extent Size, unsigned Divisor) {
  Size.Fixed = divideCeil(Size.Fixed, Divisor);
  if (Size.Count && Divisor != 1) {
    IRBuilder<> Plain = untagged();
    Size.Count = Plain.CreateUDiv(
        Plain.CreateAdd(Size.Count, getInt64(Divisor - 1)), getInt64(Divisor));
  }
  return Size.inStepsOf(Size.Multiple % Divisor ? 1 : Size.Multiple / Divisor);
}

Extent Builder::roundUp(Extent Size, unsigned Multiple) {
  return times(divideUp(Size, Multiple), Multiple);
}

Index Builder::last(Extent Size, unsigned Step) {
  if (!Size.Count)
    return {Size.Fixed - Step};
  return {0, untagged().CreateSub(Size.Count, getInt64(Step)), Step};
}

Window Builder::within(const Window &Outer, const Window &Inner) {
  return {add(Outer.Row, Inner.Row), add(Outer.Column, Inner.Column),
          Inner.Size};
}

} // namespace matlens
