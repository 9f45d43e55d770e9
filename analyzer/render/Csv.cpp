#include "analyzer/render/Csv.h"

#include "analyzer/report/tables/Words.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

using Fields = std::vector<std::string>;

/// A spreadsheet would run it, unless an apostrophe comes first.
bool looksLikeFormula(StringRef Cell) {
  int64_t Number = 0;
  Cell = Cell.ltrim();
  return !Cell.empty() && StringRef("=+-@").contains(Cell[0]) &&
         Cell.getAsInteger(10, Number);
}

std::string cellOf(std::optional<uint64_t> Number) {
  return Number ? utostr(*Number) : "";
}

/// The columns that only some reports have come after the others.
struct Extras {
  bool Scalar, Estimates, Times, Builds;
};

std::vector<std::string> gaugeNames(bool OfEstimates) {
  std::vector<std::string> Names;
  for (const r::Gauge &G : r::gauges())
    if (G.IsEstimate == OfEstimates)
      Names.push_back(G.Name);
  return Names;
}

Fields rowOf(const r::Function &F, const r::Lowering &L, std::string Status,
             Extras With) {
  Fields Cells{F.Name, F.Symbol,          F.File,  utostr(F.Line), L.Target,
               L.Cpu,  std::move(Status), L.Narrow};
  auto AddGauges = [&](bool OfEstimates) {
    for (const std::string &Name : gaugeNames(OfEstimates))
      Cells.push_back(cellOf(r::figureOf(L, Name).known()));
  };
  AddGauges(false);
  append_values(Cells, L.UnitMacs ? utostr(L.UnitMacs) : "",
                L.UnitMacs ? utostr(L.UsefulUnitMacs) : "",
                L.Verified ? verdictName(*L.Verified) : "",
                L.isDeclined() ? L.whyDeclined()
                : L.Verified   ? L.Verified->Reason
                : L.Timed      ? L.Timed->Reason
                               : "");
  if (With.Scalar)
    for (const r::Metric &M : r::Metrics)
      Cells.push_back(L.Scalar ? utostr(*L.Scalar.*M.Field) : "");
  if (With.Estimates)
    AddGauges(true);
  r::Timing T = L.Timed.value_or(r::Timing());
  if (With.Times)
    for (double Value : {T.Nanoseconds, T.MedianNanoseconds, T.cycles()})
      Cells.push_back(T.ran() ? formatv("{0:F3}", Value).str() : "");
  if (With.Builds)
    Cells.push_back(F.Build);
  return Cells;
}

} // namespace

void printCsvRow(std::span<const std::string> Cells, raw_ostream &OS) {
  ListSeparator Comma(",");
  for (const std::string &Whole : Cells) {
    std::string Cell = (looksLikeFormula(Whole) ? "'" : "") + printable(Whole);
    // Some locales' spreadsheets split at a semicolon.
    const char *Quote = Cell.find_first_of(",;\"") == Cell.npos ? "" : "\"";
    OS << Comma << Quote << join(split(Cell, '"'), "\"\"") << Quote;
  }
  OS << "\r\n";
}

void printCsv(const r::Report &R, raw_ostream &OS) {
  std::vector<Entry> All = costliestFirst(R);
  Extras With{any_of(All, [](Entry E) { return E.L->Scalar; }),
              any_of(All, [](Entry E) { return E.L->Estimated; }),
              any_of(All, [](Entry E) { return E.L->Timed; }),
              any_of(All, [](Entry E) { return !E.F->Build.empty(); })};
  Fields Heading{"function", "symbol", "file",   "line",
                 "target",   "cpu",    "status", "narrow"};
  append_range(Heading, gaugeNames(false));
  append_values(Heading, "unit_macs", "useful_unit_macs", "verdict", "reason");
  if (With.Scalar)
    for (const r::Metric &M : r::Metrics)
      Heading.push_back(std::string("scalar_") + M.Name);
  if (With.Estimates)
    append_range(Heading, gaugeNames(true));
  if (With.Times)
    append_values(Heading, "nanoseconds", "median_nanoseconds",
                  "measured_cycles");
  if (With.Builds)
    Heading.emplace_back("build");
  printCsvRow(Heading, OS);
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings) {
      printCsvRow(rowOf(F, L, std::string(nameOf(L.Is)), With), OS);
      for (const r::Lowering &Narrowed : L.IfNarrowed)
        printCsvRow(rowOf(F, Narrowed, "if-narrowed", With), OS);
    }
}

void printCsv(const r::Diff &D, raw_ostream &OS) {
  Fields Heading{"function", "symbol", "file",  "line",
                 "target",   "cpu",    "status"};
  std::vector<std::string> Names = gaugeNames(false), More = gaugeNames(true);
  if (any_of(D.Changes, [&](const r::Change &C) {
        return !C.Figures.empty() &&
               is_contained(More, C.Figures.back().Metric);
      }))
    append_range(Names, More);
  for (const std::string &Name : Names)
    append_values(Heading, "old_" + Name, "new_" + Name);
  Heading.emplace_back("findings");
  bool HasBuilds =
      any_of(D.Changes, [](const r::Change &C) { return !C.Build.empty(); });
  if (HasBuilds)
    Heading.emplace_back("build");
  printCsvRow(Heading, OS);
  for (const r::Change &C : D.Changes) {
    Fields Cells{C.Name,
                 C.Symbol,
                 C.File,
                 utostr(C.Line),
                 C.Target,
                 C.Cpu,
                 std::string(nameOf(C.Is))};
    for (const std::string &Name : Names) {
      auto Found = std::ranges::find(C.Figures, Name, &r::FigureChange::Metric);
      r::FigureChange F = Found == C.Figures.end() ? r::FigureChange() : *Found;
      append_values(Cells, cellOf(F.Old), cellOf(F.New));
    }
    Fields Messages;
    for (const r::Finding &F : C.Findings)
      Messages.push_back(F.Message);
    Cells.push_back(join(Messages, "; "));
    if (HasBuilds)
      Cells.push_back(C.Build);
    printCsvRow(Cells, OS);
  }
}

} // namespace matlens
