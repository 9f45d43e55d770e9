#include "analyzer/report/Json.h"
#include "analyzer/report/ReportIndex.h"
#include "analyzer/report/gate/Baseline.h"
#include "tests/report/Samples.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace matlens::report {
namespace {

Report sample() {
  Lowering L = product(8);
  L.Sizes = {{"n", 16}};
  L.Assumed = {{Assumption::Kind::Parameter, 0, "k", 64},
               {Assumption::Kind::Call, 0, "g"}};
  L.Decisions = {{DecisionKind::Fuse, false, "B is volatile"}};
  L.Nodes[3].CopiedFrom = Address{"D"};
  // What would mislead a reader that does not follow the quotes.
  L.Expressions[0].Text = L.Subprograms[0].Name = "\"nodes\": [ } \\";
  return {.Functions = {functionOf({"a.c", "f", "small.o"}, L),
                        functionOf({"b.c", "g"}, product(3))}};
}

TEST(Json, GivesBackWhatWasWritten) {
  Report Read = std::get<Report>(fromJson(toJson(sample())));
  const Lowering &L = Read.Functions[0].Lowerings[0];
  EXPECT_EQ(keyOf(Read.Functions[0], L),
            (RowKey{{"a.c", "f", "small.o"}, {"auto", "x86-64", "n=16"}}));
  EXPECT_EQ(L.Assumed, sample().Functions[0].Lowerings[0].Assumed);
  EXPECT_EQ(L.Decisions[0].Cause, "B is volatile");
  EXPECT_EQ(L.Nodes[1].At, (Address{"B", true}));
  EXPECT_EQ(L.Nodes[3].CopiedFrom, Address{"D"});
  EXPECT_TRUE(L.Nodes[3].Scalars.empty());
}

TEST(Json, ABaselineKeepsKeysAndCertainty) {
  Baseline Written = baselineOf(sample(), "");
  Baseline Read = readBaseline(JsonCursor::parse(printBaseline(Written)));
  ASSERT_EQ(Read.Functions.size(), 2U);
  for (size_t Row = 0; Row < 2; ++Row) {
    EXPECT_EQ(Read.Functions[Row].key(), Written.Functions[Row].key());
    for (const auto &[Name, Own] : Written.Functions[Row].Figures) {
      EXPECT_EQ(Read.Functions[Row].figure(Name).Value, Own.Value);
      EXPECT_EQ(Read.Functions[Row].figure(Name).Is, Own.Is);
    }
    EXPECT_EQ(Read.Functions[Row].Expressions[0].Destination, "%C");
  }
}

TEST(Json, AnIndexReadsAnyLayout) {
  std::string Json = toJson(sample());
  auto Document = nlohmann::json::parse(Json);
  for (const std::string &Text :
       {Json, "\xEF\xBB\xBF" + Json, Document.dump(), Document.dump(2, '\t')}) {
    ReportIndex Index = indexReport(Text).value_or(ReportIndex());
    ASSERT_EQ(Index.Details.size(), 2U);
    const Lowering &Summary = Index.Summary.Functions[0].Lowerings[0];
    EXPECT_EQ(Summary.Total.Loads, 8U);
    EXPECT_TRUE(Summary.Nodes.empty());
    for (size_t Id = 0; Id < 2; ++Id)
      Index.Summary.Functions[Id] =
          functionFromJson(Index.Details[Id]).value_or(Function());
    EXPECT_EQ(toJson(Index.Summary), Json);
  }
}

TEST(Json, AnIndexRefusesWhatIsCutShort) {
  std::string Json = toJson(sample());
  for (size_t Size = 0; Size + 2 < Json.size(); Size += 7)
    EXPECT_FALSE(indexReport(std::string_view(Json).substr(0, Size))) << Size;
}

} // namespace
} // namespace matlens::report
