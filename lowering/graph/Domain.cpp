#include "lowering/graph/Graph.h"

using namespace llvm;

namespace matlens {

AffineIndex AffineIndex::ofAxis(unsigned Number, int64_t Factor) {
  AffineIndex Own;
  Own.Factors.resize(Number);
  Own.Factors.push_back(Factor);
  return Own;
}

AffineIndex AffineIndex::operator+(AffineIndex Other) const {
  Other.Offset += Offset;
  Other.Factors.resize(std::max(Factors.size(), Other.Factors.size()));
  for (auto [Own, Sum] : zip_first(Factors, Other.Factors))
    Sum += Own;
  return Other;
}

Domain Graph::domainOf(const Node &N, unsigned Loops) const {
  if (N.Stated)
    return *N.Stated;
  AffineIndex Row = AffineIndex::ofAxis(Loops),
              Column = AffineIndex::ofAxis(Loops + 1),
              K = AffineIndex::ofAxis(Loops + 2);
  Domain Own{
      {{Axis::Parallel, N.Size.rows()}, {Axis::Parallel, N.Size.columns()}}};
  if (hasDepth(N.Kind)) {
    Own.Axes.push_back({Axis::Reducing, depth(N)});
    Own.Maps.push_back({Row, K});
  }
  if (N.Kind == Op::Multiply)
    Own.Maps.push_back({K, Column});
  if (N.Kind == Op::Transpose)
    Own.Maps.push_back({Column, Row});
  // The others read by flat index, which is not affine.
  if (isTiled(N.Kind))
    Own.Maps.resize(N.Operands.size() +
                        (N.Kind == Op::Load || N.Kind == Op::Store),
                    {Row, Column});
  return Own;
}

} // namespace matlens
