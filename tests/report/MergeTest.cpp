#include "analyzer/report/Merge.h"
#include "tests/report/Samples.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace matlens::report {
namespace {

Report part(const FunctionKey &Key, uint64_t Loads) {
  return {.Functions = {functionOf(Key, product(Loads))}};
}

TEST(Merge, KeepsBuildsApartUnlessTheyAgree) {
  Report Two = merge(
      {part({"a.c", "f", "small.o"}, 8), part({"a.c", "f", "large.o"}, 64)});
  ASSERT_EQ(Two.Functions.size(), 2U);
  EXPECT_EQ(Two.Functions[0].title(), "f [small.o]");
  EXPECT_EQ(Two.Functions[0].Lowerings[0].Total.Loads, 8U);

  Report One = merge(
      {part({"a.c", "f", "static.o"}, 8), part({"a.c", "f", "shared.o"}, 8)});
  ASSERT_EQ(One.Functions.size(), 1U);
  EXPECT_EQ(One.Functions[0].title(), "f");
}

TEST(Merge, KeepsEachTargetCpuAndSize) {
  std::vector<Lowering> Each(5, product(8));
  Each[1].Target = "amx";
  Each[2].Cpu = "znver4";
  Each[3].Sizes["n"] = 3;
  std::vector<Report> Parts(Each.size());
  std::ranges::transform(Each, Parts.begin(), reportOf);
  EXPECT_EQ(merge(Parts).Functions.at(0).Lowerings.size(), 4U);
}

TEST(Merge, AnInlineFunctionStandsOnceAndAStaticOneForEachFile) {
  std::vector Parts{part({"b.c", "f"}, 8), part({"a.c", "f"}, 8)};
  EXPECT_EQ(merge(Parts).Functions.size(), 2U);
  for (Report &Part : Parts)
    Part.Functions[0].Inline = true;
  ASSERT_EQ(merge(Parts).Functions.size(), 1U);
  EXPECT_EQ(merge(Parts).Functions[0].File, "a.c");
}

TEST(Merge, AWrongCopyOutranksACostlierOne) {
  Lowering Wrong = product(1);
  Wrong.Verified = {.Result = Verdict::Wrong};
  auto Kept = [](const Lowering &A, const Lowering &B) {
    return merge({reportOf(A), reportOf(B)})
        .Functions[0]
        .Lowerings[0]
        .Total.Loads;
  };
  EXPECT_EQ(Kept(product(8), product(9)), 9U);
  EXPECT_EQ(Kept(product(9), product(8)), 9U);
  EXPECT_EQ(Kept(product(8), Wrong), 1U);
}

TEST(Merge, SaysWhereSettingsDisagree) {
  Report All = merge({{.MadeWith = {{"target", {"amx"}},
                                    {"cpu", {"a"}},
                                    {"contract", {"true"}}}},
                      {.MadeWith = {{"target", {"tiles"}}, {"cpu", {"a"}}}}});
  EXPECT_EQ(All.MadeWith, (Settings{{"target", {"amx", "tiles"}},
                                    {"cpu", {"a"}},
                                    {"contract", {MixedSetting}}}));
}

} // namespace
} // namespace matlens::report
