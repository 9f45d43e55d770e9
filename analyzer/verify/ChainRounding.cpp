// The error bound of a chain of products under any brackets.
//
// A term of the result is one element of each factor. Whatever the brackets, it
// is rounded once for each step of each inner size, so the error is that of a
// sum whose size is |A| |B| ... |Z|. Only overflow and underflow depend on the
// intermediate results, and the product of the factors' norms bounds them all.

#include "analyzer/verify/Number.h"
#include "analyzer/verify/Rounding.h"

#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace matlens::run {
namespace {

/// Row by row.
using Numbers = std::vector<std::vector<Number>>;

Numbers numbersOf(const Factor &F, const Type *Scalar, const Freedom &Given) {
  Numbers All(F.Rows);
  for (auto [R, Row] : enumerate(All))
    for (unsigned C : seq(F.Columns)) {
      Number &N = Row.emplace_back(F.Lanes[F.At(R, C)], Scalar);
      if (Given.MatrixUnit)
        N.mayFlush(std::numeric_limits<float>::min());
    }
  return All;
}

/// The most by which a factor can enlarge an element, from either side.
Real growthOf(const Numbers &All) {
  Real Most = 1;
  std::vector<Real> ColumnSums(All[0].size());
  for (const std::vector<Number> &Row : All) {
    Real RowSum = 0;
    for (auto [N, ColumnSum] : zip(Row, ColumnSums)) {
      RowSum += N.Size + N.Error;
      ColumnSum += N.Size + N.Error;
      Most = std::max({Most, RowSum, ColumnSum});
    }
  }
  return Most;
}

Numbers multiply(const Numbers &Left, const Numbers &Right) {
  Numbers Sums(Left.size(), std::vector<Number>(Right[0].size()));
  for (auto [SumRow, LeftRow] : zip(Sums, Left))
    for (auto [A, RightRow] : zip(LeftRow, Right))
      for (auto [Sum, B] : zip(SumRow, RightRow))
        Sum = Sum + A * B;
  return Sums;
}

} // namespace

void boundChain(const Operation &Op, ArrayRef<Factor> Factors, Strides Result,
                const Freedom &Given) {
  const Type *Scalar = Op.Inst.getType()->getScalarType();
  Numbers Sums;
  Real Growth = 1;
  unsigned Roundings = Given.Depth;
  for (const Factor &F : Factors) {
    Numbers Next = numbersOf(F, Scalar, Given);
    Growth *= growthOf(Next);
    Roundings += Sums.empty() ? 0 : F.Rows;
    Sums = Sums.empty() ? std::move(Next) : multiply(Sums, Next);
  }

  Format F(Scalar, Roundings, Given.MatrixUnit || Given.Vulkan);
  bool MayOverflow = F.slack(Growth, 0) == Unknown;
  F.Absolute *= Growth;
  if (Growth > F.ExactUpTo)
    F.ExactUpTo = -1;
  for (auto [R, Row] : enumerate(Sums))
    for (auto [C, Sum] : enumerate(Row)) {
      BoundedValue &L = Op.Out[Result(R, C)];
      double Slack = MayOverflow ? Unknown : sumSlack(Sum, /*Free=*/true, F);
      settle(L, Scalar, std::max(L.Slack, Slack), Sum.Traits, flagsOf(Op.Inst));
    }
}

} // namespace matlens::run
