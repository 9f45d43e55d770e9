#include "analyzer/report/gate/Diff.h"
#include "tests/report/Samples.h"

#include <gtest/gtest.h>

namespace matlens::report {
namespace {

Diff between(const Lowering &Old, const Lowering &New,
             const std::vector<Rule> &Rules = {}) {
  return diff(summarize(reportOf(Old)), reportOf(New), {Rules});
}

Lowering deciding(Lowering L, DecisionKind Kind, bool Taken,
                  const std::string &Cause = "") {
  L.Decisions.push_back({Kind, Taken, Cause, {}, 2});
  return L;
}

TEST(Diff, TellsTheTrend) {
  EXPECT_EQ(between(product(8), product(8)).Changes[0].Is, Trend::Unchanged);
  EXPECT_EQ(between(product(8), product(7)).Changes[0].Is, Trend::Improved);
  EXPECT_EQ(between(product(8), product(9)).Changes[0].Is, Trend::Regressed);
  EXPECT_EQ(between(product(8), product(7)).Result, Outcome::Pass);
  EXPECT_EQ(between(product(8), product(9)).Result, Outcome::Fail);
  EXPECT_EQ(diff({}, reportOf(product(8)), {}).Changes[0].Is, Trend::New);
  EXPECT_EQ(diff(summarize(reportOf(product(8))), {}, {}).Changes[0].Is,
            Trend::Removed);
}

TEST(Diff, HoldsAToleranceAndABudgetExactly) {
  std::vector<Rule> Tolerant{{.Sets = {.Absolute = 2}}};
  EXPECT_EQ(between(product(8), product(10), Tolerant).Changes[0].Is,
            Trend::Tolerated);
  Finding Over =
      between(product(8), product(11), Tolerant).Changes[0].Findings.at(0);
  EXPECT_EQ(Over.Broken, Breach::Count);
  EXPECT_EQ(Over.Limit, 10U);

  std::vector<Rule> Capped{{.Metric = "loads", .Sets = {.Budget = 8}}};
  EXPECT_EQ(between(product(20), product(8), Capped).Result, Outcome::Pass);
  EXPECT_EQ(
      between(product(20), product(9), Capped).Changes[0].Findings.at(0).Broken,
      Breach::Budget);
}

TEST(Diff, NamesTheCauseOfALostFusion) {
  Diff D =
      between(deciding(product(8), DecisionKind::Fuse, true),
              deciding(product(8), DecisionKind::Fuse, false, "A is volatile"));
  ASSERT_EQ(D.Changes[0].Findings.size(), 1U);
  EXPECT_EQ(D.Changes[0].Findings[0].Broken, Breach::Fusion);
  EXPECT_EQ(D.Changes[0].Findings[0].Because,
            "no longer fused, because A is volatile");
}

TEST(Diff, ADeletedProductIsNoLostUnit) {
  Lowering Before = deciding(product(8), DecisionKind::Unit, true),
           Sum = product(8);
  // Only the operation says what a node is, whatever the user's names are.
  Sum.Nodes[2].Op = "fadd";
  Sum.Nodes[0].At->Name = "x (multiply.y";
  EXPECT_EQ(between(Before, Sum).Result, Outcome::Pass);
  EXPECT_EQ(between(Before, product(8)).Changes[0].Findings.at(0).Broken,
            Breach::Unit);
}

TEST(Diff, AnUnknownFigureIsNoImprovement) {
  Lowering Unknown = product(0);
  Unknown.Lacks = {"loads"};
  EXPECT_EQ(between(product(8), Unknown).Changes[0].Is, Trend::Unchanged);
}

TEST(Diff, KeepsAGuessAGuess) {
  Lowering Guessed = product(8);
  Guessed.Assumed = {{Assumption::Kind::Trips}};
  EXPECT_TRUE(between(Guessed, product(8)).Changes[0].Figures[0].IsAssumed);
  EXPECT_FALSE(between(product(8), product(8)).Changes[0].Figures[0].IsAssumed);
}

TEST(Diff, AFailedInputRemovesNothing) {
  Diff D = diff(summarize(reportOf(product(8))), {.Failed = {"a.c"}}, {});
  EXPECT_EQ(D.Result, Outcome::Incomplete);
  EXPECT_TRUE(D.Changes.empty());
}

} // namespace
} // namespace matlens::report
