#include "analyzer/render/Csv.h"

#include "analyzer/render/Words.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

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

Row rowOf(const r::Function &F, const r::Lowering &L, std::string Status,
          bool WithScalar) {
  Row Cells{F.Name, F.Symbol,          F.File,  utostr(F.Line), L.Target,
            L.Cpu,  std::move(Status), L.Narrow};
  std::map<std::string, uint64_t> Figures = r::figuresOf(L);
  for (const r::Gauge &G : r::gauges())
    Cells.push_back(Figures.contains(G.Name) ? utostr(Figures[G.Name]) : "");
  append_values(Cells, L.UnitMacs ? utostr(L.UnitMacs) : "",
                L.UnitMacs ? utostr(L.UsefulUnitMacs) : "",
                L.Verified ? verdictName(*L.Verified) : "",
                L.isDeclined() ? L.whyDeclined()
                : L.Verified   ? L.Verified->Reason
                               : "");
  if (WithScalar)
    for (const r::Metric &M : r::Metrics)
      Cells.push_back(L.Scalar ? utostr(*L.Scalar.*M.Field) : "");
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
  bool WithScalar =
      any_of(costliestFirst(R), [](Entry E) { return E.L->Scalar; });
  Row Heading{"function", "symbol", "file",   "line",
              "target",   "cpu",    "status", "narrow"};
  for (const r::Gauge &G : r::gauges())
    Heading.push_back(G.Name);
  append_values(Heading, "unit_macs", "useful_unit_macs", "verdict", "reason");
  if (WithScalar)
    for (const r::Metric &M : r::Metrics)
      Heading.push_back(std::string("scalar_") + M.Name);
  printCsvRow(Heading, OS);
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings) {
      printCsvRow(rowOf(F, L, L.Status, WithScalar), OS);
      for (const r::Lowering &Narrowed : L.IfNarrowed)
        printCsvRow(rowOf(F, Narrowed, "if-narrowed", WithScalar), OS);
    }
}

void printCsv(const r::Diff &D, raw_ostream &OS) {
  Row Heading{"function", "symbol", "file", "line", "target", "cpu", "status"};
  for (const r::Gauge &G : r::gauges())
    append_values(Heading, "old_" + G.Name, "new_" + G.Name);
  Heading.emplace_back("findings");
  printCsvRow(Heading, OS);
  for (const r::Change &C : D.Changes) {
    Row Cells{C.Name,
              C.Symbol,
              C.File,
              utostr(C.Line),
              C.Target,
              C.Cpu,
              std::string(nameOf(C.Is))};
    for (const r::Gauge &G : r::gauges()) {
      auto Found = std::ranges::find(C.Figures, G.Name, &r::Figure::Metric);
      r::Figure F = Found == C.Figures.end() ? r::Figure() : *Found;
      append_values(Cells, cellOf(F.Old), cellOf(F.New));
    }
    Row Messages;
    for (const r::Finding &F : C.Findings)
      Messages.push_back(F.Message);
    Cells.push_back(join(Messages, "; "));
    printCsvRow(Cells, OS);
  }
}

} // namespace matlens
