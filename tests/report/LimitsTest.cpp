#include "analyzer/report/gate/Rules.h"
#include "tests/report/Samples.h"

#include <gtest/gtest.h>

namespace matlens::report {
namespace {

Summary row(const std::string &Name, const std::string &Target = "auto") {
  return {{{"a.c", "_Zsymbol"}, {Target}}, Name};
}

TEST(Limits, TheLargerToleranceCounts) {
  EXPECT_EQ(Limit().mostAfter(100), 100U);
  EXPECT_EQ((Limit{.Percent = 5, .Absolute = 2}).mostAfter(100), 105U);
  EXPECT_EQ((Limit{.Percent = 5, .Absolute = 2}).mostAfter(10), 12U);
  EXPECT_EQ(Limit{.Percent = 0.3}.mostAfter(1000), 1003U);
  EXPECT_EQ(Limit{.Percent = 1e30}.mostAfter(1000), MaxCount);
}

TEST(Limits, AGlobTakesANameWithOrWithoutItsParameters) {
  EXPECT_TRUE(Rule{"solve"}.covers(row("solve(int)")));
  EXPECT_TRUE(Rule{"solve<*>"}.covers(row("void solve<3>(int)")));
  EXPECT_TRUE(Rule{"_Zsym*"}.covers(row("solve")));
  EXPECT_FALSE(Rule{"solve"}.covers(row("resolve(int)")));
  EXPECT_FALSE((Rule{"solve", "", "amx"}).covers(row("solve")));
}

TEST(Limits, LaterRulesOverrideOnlyWhatTheySet) {
  std::vector<Rule> Rules{{.Sets = {.Percent = 5, .Absolute = 1}},
                          {.Metric = "loads", .Sets = {.Percent = 9}}};
  Limit Loads = limitFor(Rules, row("f"), *findGauge("loads"));
  EXPECT_EQ(Loads.Percent, 9);
  EXPECT_EQ(Loads.Absolute, 1U);
  EXPECT_EQ(limitFor(Rules, row("f"), *findGauge("stores")).Percent, 5);
  // A rule for all metrics does not start to watch this one.
  EXPECT_FALSE(limitFor(Rules, row("f"), *findGauge("peak_registers")).Percent);
}

TEST(Limits, AFlagNamesAFunctionAMetricAndATarget) {
  Rule R = parseTolerance("ns::solve*:loads@amx=2.5%").value_or(Rule());
  EXPECT_EQ(std::tie(R.Function, R.Metric, R.Target),
            std::tuple("ns::solve*", "loads", "amx"));
  EXPECT_EQ(R.Sets.Percent, 2.5);
  EXPECT_EQ(parseIgnore("ns::solve").value_or(Rule()).Function, "ns::solve");
  for (const char *Text :
       {"", "-5%", "nan%", "5.5", "f:lods=1", "@fastest=1", "fusion=1"})
    EXPECT_FALSE(parseTolerance(Text)) << Text;
}

} // namespace
} // namespace matlens::report
