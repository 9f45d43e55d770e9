#include "analyzer/count/walk/Horizon.h"

using namespace llvm;

namespace matlens::walk {

uint64_t iterationsWhileNotNegative(int64_t Margin, int64_t Step) {
  return Step >= 0 ? Forever : uint64_t(Margin) / (0 - uint64_t(Step)) + 1;
}

void Horizon::require(const Scalar &Margin) {
  // A margin that has wrapped was too wide to matter.
  if (Margin.slopes().empty() || Margin.Number < 0)
    return;
  auto [Step, Innermost] = Margin.slopes().back();
  Level &Own = Levels[Innermost - 1];
  Own.Reach =
      std::min(Own.Reach, iterationsWhileNotNegative(Margin.Number, Step));
  if (any_of(Margin.slopes().drop_back(),
             [](const Slope &S) { return S.Step < 0; }))
    Own.Margins.push_back(Margin);
}

uint64_t Horizon::reach() const {
  return Pinned & levelBit(depth()) ? 1 : Levels.back().Reach;
}

void Horizon::endPass(uint64_t Iterations) {
  Level &Own = Levels.back();
  for (const Scalar &Margin : Own.Margins) {
    Scalar Least = advanced(
        Margin, std::min<int64_t>(Margin.slopeAt(depth()), 0), Iterations - 1);
    Least.setSlope(depth(), 0);
    require(Least);
  }
  Own.Margins.clear();
  Own.Reach = Forever;
  // The deepest levels share one bit.
  if (levelBit(depth()) != levelBit(depth() - 1))
    Pinned &= ~levelBit(depth());
}

} // namespace matlens::walk
