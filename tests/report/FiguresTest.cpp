#include "analyzer/report/Figures.h"
#include "tests/report/Samples.h"

#include <gtest/gtest.h>

namespace matlens::report {
namespace {

TEST(Figures, KnowWhatTheyAre) {
  Lowering L = product(8);
  EXPECT_EQ(figureOf(L, "loads"),
            (Figure{8, Certainty::Counted, Scope::WithCallees}));
  EXPECT_EQ(figureOf(L, "stores").known(), 0U);
  EXPECT_FALSE(figureOf(L, "spills").known());

  L.Assumed = {{Assumption::Kind::Call}};
  EXPECT_EQ(figureOf(L, "loads"), (Figure{8, Certainty::Counted, Scope::Own}));
  L.Assumed = {{Assumption::Kind::Branch}};
  EXPECT_EQ(figureOf(L, "loads").Is, Certainty::Assumed);
  EXPECT_EQ(figureOf(L, "peak_registers").Is, Certainty::Counted);
  EXPECT_FALSE(figureOf({.Is = Status::Declined}, "loads").known());
}

TEST(Figures, ASumIsNoSurerThanItsParts) {
  Figure Counted{2, Certainty::Counted};
  EXPECT_EQ((Counted + Figure{3, Certainty::Assumed, Scope::Own}),
            (Figure{5, Certainty::Assumed, Scope::Own}));
  EXPECT_FALSE((Counted + Figure()).known());
}

} // namespace
} // namespace matlens::report
