#include "analyzer/report/gate/Match.h"
#include "tests/report/Samples.h"

#include <gtest/gtest.h>

namespace matlens::report {
namespace {

using Strings = std::vector<std::string>;

Summary row(const FunctionKey &Function, uint64_t Loads = 1,
            const LoweringKey &Lowering = {"auto"}) {
  return {{Function, Lowering},
          Function.Symbol,
          false,
          {{"loads", {Loads, Certainty::Counted}}}};
}

/// "0>1" where old row 0 continues as new row 1; a dash for none.
Strings pairs(const std::vector<Summary> &Old,
              const std::vector<Summary> &New) {
  Strings All;
  for (Pair<Summary> P : matchFunctions(Old, New))
    All.push_back((P.Old ? std::to_string(P.Old - Old.data()) : "-") + ">" +
                  (P.New ? std::to_string(P.New - New.data()) : "-"));
  return All;
}

TEST(Match, FollowsAMovedFileUnlessThatIsInDoubt) {
  EXPECT_EQ(pairs({row({"src/a.c", "f"})}, {row({"lib/b.c", "f"})}),
            Strings{"0>0"});
  EXPECT_EQ(pairs({row({"x/a.c", "f"}), row({"x/b.c", "f"})},
                  {row({"y/b.c", "f"}), row({"y/c.c", "f"})}),
            (Strings{"1>0", "->1", "0>-"}));
}

TEST(Match, FollowsAFunctionWhoseTypesChange) {
  EXPECT_EQ(pairs({row({"a.c", "f(M<4>)"}), row({"a.c", "f(M<6>)"})},
                  {row({"a.c", "f(M<9>)"}), row({"a.c", "f(M<4>)"})}),
            (Strings{"1>0", "0>1"}));
  EXPECT_EQ(pairs({row({"a.c", "f(M<4>)"})}, {row({"b.c", "f(M<9>)"})}),
            (Strings{"->0", "0>-"}));
}

TEST(Match, AlignsRowsByTheirCode) {
  // Each letter is a row.
  auto Aligned = [](std::string_view Old, std::string_view New) {
    std::array<std::vector<Row>, 2> Sides;
    for (char Code : Old)
      Sides[0].push_back({{.Code = {Code}}});
    for (char Code : New)
      Sides[1].push_back({{.Code = {Code}}});
    std::string Out;
    for (auto [Was, Now] : matchRows(Sides[0], Sides[1]))
      Out += (Was ? Was->Code : "-") + (Now ? Now->Code : "-") + " ";
    return Out;
  };
  EXPECT_EQ(Aligned("haaa", "haba"), "hh aa ab aa ");
  EXPECT_EQ(Aligned("hab", "haxb"), "hh aa -x bb ");
  EXPECT_EQ(Aligned("haxb", "gab"), "hg aa x- bb ");
  EXPECT_EQ(Aligned("habc", "hbca"), "hh bb cc aa ");
}

TEST(Match, PrefersTheWholeKey) {
  auto On = [](const char *Cpu, const char *Sizes) {
    return row({"a.c", "f"}, 1, {"auto", Cpu, Sizes});
  };
  EXPECT_EQ(pairs({On("a", "n=1"), On("a", "n=2"), On("b", "n=1")},
                  {On("b", "n=1"), On("a", "n=2"), On("a", "n=1")}),
            (Strings{"2>0", "1>1", "0>2"}));
  EXPECT_EQ(pairs({On("a", "n=1")}, {On("b", "n=2")}), Strings{"0>0"});
}

TEST(Match, HoldsEachBuildToItself) {
  auto Built = [](const char *Build, uint64_t Loads) {
    return row({"a.c", "f", Build}, Loads);
  };
  EXPECT_EQ(pairs({Built("large", 64), Built("small", 8)},
                  {Built("large", 8), Built("small", 64)}),
            (Strings{"0>0", "1>1"}));
  // A build that comes or goes leaves the other one unchanged.
  EXPECT_EQ(pairs({Built("", 8)}, {Built("large", 64), Built("small", 8)}),
            (Strings{"->0", "0>1"}));
  EXPECT_EQ(pairs({Built("large", 64), Built("small", 8)}, {Built("", 64)}),
            (Strings{"0>0", "1>-"}));
  // A build that grew is found, although the other one still has the old
  // figures.
  EXPECT_EQ(pairs({Built(AllBuilds, 8)}, {Built("a", 8), Built("b", 64)}),
            (Strings{"->0", "0>1"}));
  EXPECT_EQ(pairs({Built("a", 64), Built("b", 8)}, {Built(AllBuilds, 64)}),
            (Strings{"1>0", "0>-"}));
}

TEST(Match, FollowsAChangedExpressionByWhatItStoresTo) {
  std::vector<ExpressionSummary> Old{{.Tree = "one", .Destination = "%C"},
                                     {.Tree = "two", .Destination = "%D"}},
      New{{.Tree = "three", .Destination = "%D"},
          {.Tree = "four", .Destination = "%E"}};
  std::vector<Pair<ExpressionSummary>> Pairs = matchExpressions(Old, New);
  ASSERT_EQ(Pairs.size(), 3U);
  EXPECT_EQ(Pairs[0].Old, &Old[1]);
  EXPECT_EQ(Pairs[1].Old, nullptr);
}

} // namespace
} // namespace matlens::report
