// The page of `diff` and `check`: each finding once, the functions that
// changed, and a section for each of those.

#include "analyzer/render/pages/Parts.h"
#include "analyzer/report/tables/Tables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
namespace r = matlens::report;

namespace matlens::document {
namespace {

/// How much of what two trees share stays on either side of their difference.
constexpr size_t Context = 32;

bool endsWord(char C) { return StringRef("(), ").contains(C); }

Difference differenceOf(StringRef Old, StringRef New) {
  size_t Start = std::ranges::mismatch(Old, New).in1 - Old.begin();
  while (Start > 0 && !endsWord(Old[Start - 1]))
    --Start;
  size_t Tail = 0, Room = std::min(Old.size(), New.size()) - Start;
  while (Tail < Room &&
         Old.end()[-1 - ptrdiff_t(Tail)] == New.end()[-1 - ptrdiff_t(Tail)])
    ++Tail;
  while (Tail > 0 && !endsWord(Old[Old.size() - Tail]))
    --Tail;
  StringRef Before = Old.take_front(Start), After = Old.take_back(Tail);
  StringRef Near =
      Before.size() <= Context
          ? Before
          : Before.take_back(Context).drop_until(endsWord).ltrim("(), ");
  return {(Near == Before ? "" : "…") + Near.str(),
          Old.drop_back(Tail).substr(Start).str(),
          New.drop_back(Tail).substr(Start).str(), clipped(After, Context)};
}

/// The change in all operations: of the whole, if both sides have one.
Cell amountOf(const r::Change &C) {
  if (C.Is >= r::Trend::New && C.Is <= r::Trend::Unread)
    return Cell::unknown();
  std::map<std::string, std::pair<uint64_t, uint64_t>> Sums;
  for (const r::FigureChange &F : C.Figures)
    for (const char *Family : {"", "whole."})
      if (F.Old && F.New && any_of(OperationMetrics, [&](const r::Metric &M) {
            return F.Metric == std::string(Family) + M.Name;
          }))
        Sums[Family] = {r::addCounts(Sums[Family].first, *F.Old),
                        r::addCounts(Sums[Family].second, *F.New)};
  auto [Old, New] =
      Sums.empty() ? std::pair<uint64_t, uint64_t>() : Sums.rbegin()->second;
  if (Old == 0)
    return Cell::unknown();
  return {Old == New ? "0%" : percentChange(Old, New),
          double(New) / double(Old)};
}

using Names = std::map<r::FunctionKey, Cell>;

Names namesIn(const r::Diff &D) {
  std::vector<r::Function> Functions;
  std::set<r::FunctionKey> Seen;
  for (const r::Change &C : D.Changes)
    if (Seen.insert(C).second) {
      Functions.push_back({C.Name, C.Symbol, C.File});
      Functions.back().Build = C.Build;
    }
  Names All;
  for (auto [F, Name] : zip(Functions, nameCells(Functions)))
    All.emplace(F.key(), Name);
  return All;
}

/// The table of the text, with what a narrow screen needs first.
Table changeOverview(const r::Diff &D, const Names &Short, bool Unchanged) {
  enum Column : uint8_t { Status, Name, File, Target, FirstFigure };
  Table Text = changeTable(D, Unchanged),
        Out{{}, /*TextColumns=*/1, /*MaySort=*/true};
  auto Add = [&](Row First) {
    const Row &Own = Text.Rows[Out.Rows.size()];
    append_range(First, drop_begin(Own, FirstFigure));
    append_values(First, Own[Target], Own[File]);
    Out.Rows.push_back(std::move(First));
  };
  Add({"function", "operations", "status"});
  for (const r::Change &C : D.Changes)
    if ((C.Is == r::Trend::Unchanged) == Unchanged) {
      Cell Word{std::string(nameOf(C.Is))};
      Word.Kind = C.fails()                    ? "wrong"
                  : C.Is == r::Trend::Improved ? "better"
                                               : "";
      Add({Short.at(C), amountOf(C), Word});
    }
  return Out;
}

std::string inWords(const r::Finding &F) {
  std::string Amount = F.Old ? percentChange(*F.Old, F.New) : "";
  std::string Text = F.Message;
  if (!Amount.empty())
    Text = formatv("{0} {1}, from {2} to {3}{4}{5}", label(F.Metric), Amount,
                   withSeparators(*F.Old), withSeparators(F.New),
                   F.Because.empty() ? "" : ": ", F.Because);
  if (!Amount.empty() && (F.Broken == r::Breach::Budget ||
                          (F.Broken == r::Breach::Count && F.Limit != F.Old)))
    Text += " (the limit is " + withSeparators(F.Limit) + ")";
  return Text;
}

Charts chartsOf(const r::Change &C) {
  bool HasWholes = any_of(C.Figures, [](const r::FigureChange &F) {
    return F.Metric == "whole.loads" && F.Old && F.New;
  });
  Charts Out;
  for (const r::FigureChange &F : C.Figures) {
    const r::Gauge *Of = r::findGauge(F.Metric);
    if (!F.Old || !F.New || F.Old == F.New ||
        (HasWholes && Of && Of->Part == Of->OfCounts))
      continue;
    // More work on the matrix unit is neither good nor bad in itself.
    const char *Kind = F.Metric == "matrix_ops" ? ""
                       : F.New > F.Old          ? "worse"
                                                : "better";
    Out.push_back(
        {label(F.Metric),
         {{"old", *F.Old, "old", F.IsAssumed},
          {"new", *F.New, Kind, F.IsAssumed, percentChange(*F.Old, *F.New)}}});
  }
  return Out;
}

/// For a function that only one side has.
Paragraph figuresOf(const r::Change &C) {
  bool HasWhole =
      std::ranges::count(C.Figures, "whole.loads", &r::FigureChange::Metric);
  std::vector<std::string> Parts;
  for (const r::FigureChange &F : C.Figures)
    if (StringRef Name = F.Metric; Name.consume_front("whole.") == HasWhole)
      if (uint64_t Value = F.New.value_or(F.Old.value_or(0)))
        Parts.push_back((F.IsAssumed ? "~" : "") + withSeparators(Value) + " " +
                        label(Name));
  return {(C.Is == r::Trend::New ? "One call takes " : "One call took ") +
          (Parts.empty() ? "no work that is counted" : joined(Parts)) + "."};
}

Section describe(const r::Change &C) {
  Section Out{C.title(), formatv("{0}, target {1}, {2}", place(C.File, C.Line),
                                 C.Target, nameOf(C.Is))};
  bool IsGone = C.Is == r::Trend::Removed || C.Is == r::Trend::Unread;
  if (IsGone || C.Is == r::Trend::New)
    Out.Blocks.emplace_back(figuresOf(C));
  if (!C.SharedFindings.empty())
    Out.Blocks.emplace_back(
        Paragraph{"The cause is in a callee; " + sharedFindings(C) + "."});
  Out.Blocks.emplace_back(chartsOf(C));

  Listings Source(C.File, IsGone ? 0 : C.Line);
  for (const r::Finding &F : C.Findings)
    Source.at(F.Where).IsBlamed = true;
  Source.appendTo(Out.Blocks);
  for (const r::ChangedExpression &E : C.Expressions)
    if (E.OldTree != E.NewTree)
      append_values(Out.Blocks,
                    Paragraph{(E.Where.Line ? "The expression on line " +
                                                  std::to_string(E.Where.Line)
                                            : "An expression") +
                              " went from " +
                              withSeparators(E.Old.operations()) + " to " +
                              counted(E.New.operations(), "operation") + ":"},
                    differenceOf(E.OldTree, E.NewTree));
  return Out;
}

} // namespace

Document ofDiff(const r::Diff &D) {
  Document Out = start(verdict(D), D);
  Out.Passed = D.Result == r::Outcome::Pass;
  Out.Footer = D.New + " against " + D.Old + "; " + Out.Footer;
  Notes Warnings;
  for (const std::string &Problem : D.Errors)
    Warnings.push_back({"error", Problem});
  for (const std::string &Warning : D.Warnings)
    Warnings.push_back({"warning", Warning});
  Out.Summary.emplace_back(std::move(Warnings));
  Names Short = namesIn(D);
  Findings Found;
  for (const r::Change &C : D.Changes) {
    if (C.Is == r::Trend::Unchanged)
      continue;
    for (const r::Finding &F : C.Findings)
      Found.All.emplace_back(Note{"error",
                                  "in " + Short.at(C).Text + ", target " +
                                      C.Target + ": " + inWords(F),
                                  F.Where},
                             Out.Sections.size());
    Out.Sections.push_back(describe(C));
    Out.Sections.back().Minor =
        C.Findings.empty() || Out.Sections.size() > MaxOpenSections;
  }
  Out.Summary.emplace_back(std::move(Found));
  if (!Out.Sections.empty())
    Out.Summary.emplace_back(
        Index{changeOverview(D, Short, /*Unchanged=*/false)});
  if (Table Same = changeOverview(D, Short, /*Unchanged=*/true);
      Same.Rows.size() > 1)
    Out.Sections.push_back({withSeparators(Same.Rows.size() - 1) + " unchanged",
                            "",
                            /*Minor=*/true,
                            {std::move(Same)}});
  return Out;
}

} // namespace matlens::document
