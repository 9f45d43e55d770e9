#include "analyzer/render/Text.h"

#include "analyzer/render/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

using Colour = raw_ostream::Colors;

void paint(raw_ostream &OS, Colour C, const Twine &Text, bool Bold = false) {
  OS.changeColor(C, Bold) << printable(Text.str());
  OS.resetColor();
}

void printSubprograms(const r::Lowering &L, raw_ostream &OS) {
  std::vector<std::vector<unsigned>> Children(L.Subprograms.size());
  for (auto [Id, S] : enumerate(L.Subprograms))
    if (S.Parent)
      Children[*S.Parent].push_back(Id);

  std::vector<Row> Rows{
      {"self / inclusive", "loads", "stores", "compute", "shuffles"}};
  SmallVector<std::pair<unsigned, unsigned>> Pending{{0, 0}};
  while (!Pending.empty()) {
    auto [Id, Depth] = Pending.pop_back_val();
    const r::Subprogram &S = L.Subprograms[Id];
    Row &Cells = Rows.emplace_back(Row{std::string(2 * Depth, ' ') + S.Name});
    for (const r::Metric &M : ArrayRef(r::Metrics).take_front(4))
      Cells.push_back(
          formatv("{0:N} / {1:N}", S.Self.*M.Field, S.Inclusive.*M.Field));
    for (unsigned Child : reverse(Children[Id]))
      Pending.push_back({Child, Depth + 1});
  }
  OS << '\n';
  printTable(OS, Rows, 2);
}

void printTree(StringRef Text, raw_ostream &OS) {
  for (StringRef Line : split(Text, '\n'))
    OS << "    " << printable(Line) << '\n';
}

void printExpression(const r::Expression &E, raw_ostream &OS) {
  OS << "\n  ";
  paint(OS, Colour::CYAN,
        E.Where.Line
            ? formatv("line {0}:{1}", E.Where.Line, E.Where.Column).str()
            : "expression");
  OS << "  " << inWords(E.Own) << '\n';
  if (E.Shared.operations() != 0)
    OS << "  shared with other expressions: " << inWords(E.Shared) << '\n';
  printTree(E.Text, OS);
}

void printNotes(ArrayRef<Note> Notes, raw_ostream &OS) {
  for (const Note &N : Notes) {
    OS << "  ";
    paint(OS,
          N.Kind == "taken"      ? Colour::BLUE
          : N.Kind == "declined" ? Colour::YELLOW
                                 : Colour::MAGENTA,
          formatv("{0,-9}", N.Kind));
    OS << printable(N.Text) << '\n';
  }
}

void printLaunch(const r::Launch &K, raw_ostream &OS) {
  OS << printable(formatv("  kernel {0} for {1}: one workgroup of {2} lanes{3}{4}",
                          K.Entry, K.Api, K.SubgroupSize,
                          K.Extensions.empty() ? "" : ", with ",
                          join(K.Extensions, ", "))
                      .str())
     << '\n';
  std::vector<Row> Rows{{"argument", "kind", "type", "bytes"}};
  for (const r::Argument &A : K.Arguments)
    Rows.push_back(
        {A.Name, A.Kind, A.Type, A.Bytes ? withSeparators(A.Bytes) : "-"});
  printTable(OS, Rows, 4, /*TextColumns=*/3);
}

void printTotals(const r::Lowering &L, raw_ostream &OS) {
  if (L.hasCounts()) {
    OS << "  " << inWords(L.Total);
    if (L.Registers)
      OS << formatv("; at most {0} of {1} registers", L.PeakRegisters,
                    L.Registers);
    OS << '\n';
  }
  if (L.Scalar)
    OS << "  as plain loops: " << inWords(*L.Scalar) << '\n';
  if (L.MatrixOps) {
    OS << "  " << counted(L.MatrixOps, "matrix op");
    if (L.UnitMacs)
      OS << formatv("; unit use {0} ({1:N} of {2:N} multiply-adds)", unitUse(L),
                    L.UsefulUnitMacs, L.UnitMacs);
    OS << (L.Narrow.empty() ? "" : "; narrowed to " + printable(L.Narrow))
       << '\n';
  }
  if (L.IfOverlap.operations() != 0)
    OS << "  only if operands overlap: " << inWords(L.IfOverlap) << '\n';
}

void printTitle(const r::Function &F, raw_ostream &OS) {
  OS << '\n';
  paint(OS, Colour::SAVEDCOLOR, F.Name, /*Bold=*/true);
  OS << "  " << printable(place(F.File, F.Line));
}

void printDetails(Entry E, bool NameMachine, raw_ostream &OS) {
  const r::Lowering &L = *E.L;
  printTitle(*E.F, OS);
  OS << (NameMachine ? "  " + printable(machine(L)) : "") << '\n';
  printTotals(L, OS);
  if (L.Kernel)
    printLaunch(*L.Kernel, OS);
  printNotes(caveats(L), OS);
  if (L.Subprograms.size() > 1)
    printSubprograms(L, OS);
  for (const r::Expression &Tree : L.Expressions)
    printExpression(Tree, OS);
  if (!L.Decisions.empty())
    OS << '\n';
  printNotes(decisions(L), OS);
}

/// Findings about one expression stand together, above its tree.
void printFindings(const r::Change &C, raw_ostream &OS) {
  for (auto [Number, F] : enumerate(C.Findings)) {
    paint(OS, Colour::SAVEDCOLOR,
          place(F.Where.File, F.Where.Line) +
              (F.Where.Column ? ":" + utostr(F.Where.Column) : "") + ": ",
          /*Bold=*/true);
    paint(OS, Colour::RED, "error: ", /*Bold=*/true);
    OS << printable(C.Name + ", target " + C.Target + ": " + F.Message) << '\n';
    bool IsLast = Number + 1 == C.Findings.size();
    if (!F.Expression.empty() &&
        (IsLast || C.Findings[Number + 1].Expression != F.Expression))
      printTree(F.Expression, OS);
    if (IsLast)
      OS << '\n';
  }
}

bool saysNoMatrixCode(const r::Report &R, raw_ostream &OS) {
  if (R.Functions.empty())
    OS << "no matrix code in "
       << (R.Inputs.size() > 3 ? counted(R.Inputs.size(), "file")
                               : printable(join(R.Inputs, ", ")))
       << '\n';
  return R.Functions.empty();
}

} // namespace

void printReport(const r::Report &R, raw_ostream &OS) {
  if (saysNoMatrixCode(R, OS))
    return;
  std::vector<Entry> Entries = costliestFirst(R);
  bool OneMachine =
      all_equal(map_range(Entries, [](Entry E) { return machine(*E.L); }));
  OS << "Operations in one call"
     << (OneMachine ? ", " + printable(machine(*Entries[0].L)) : "") << "\n\n";

  bool OneTarget =
      all_equal(map_range(Entries, [](Entry E) { return E.L->Target; }));
  bool UsesUnit = any_of(Entries, [](Entry E) { return E.L->MatrixOps; });
  std::vector<Row> Rows{{"function"}};
  if (!OneTarget)
    Rows[0].emplace_back("target");
  for (const r::Metric &M : r::Metrics)
    Rows[0].push_back(label(M.Name));
  if (UsesUnit)
    append_values(Rows[0], "matrix ops", "unit use");
  for (Entry E : Entries) {
    Row &Cells = Rows.emplace_back(Row{E.F->Name});
    if (!OneTarget)
      Cells.push_back(E.L->Target);
    for (const r::Metric &M : r::Metrics)
      Cells.push_back(figure(*E.L, M));
    if (UsesUnit)
      append_values(Cells, withSeparators(E.L->MatrixOps), unitUse(*E.L));
  }
  printTable(OS, Rows, 0, /*TextColumns=*/OneTarget ? 1 : 2);
  for (Entry E : Entries)
    printDetails(E, !OneMachine, OS);
}

void printComparison(const r::Report &R, raw_ostream &OS) {
  if (saysNoMatrixCode(R, OS))
    return;
  OS << "What one call executes. " << WidthsDiffer << '\n';
  for (const r::Function &F : R.Functions) {
    printTitle(F, OS);
    OS << '\n';
    Comparison Table = comparison(F);
    printTable(OS, Table.Rows, 2);
    for (const std::string &Line : Table.Notes)
      OS << "  " << printable(Line) << '\n';
  }
}

void printDiff(const r::Diff &D, raw_ostream &OS) {
  std::vector<std::string> Shown = metricsToShow(D);
  std::vector<Row> Rows{{"", "function", "file", "target"}};
  append_range(Rows[0], map_range(Shown, label));
  for (const r::Change &C : D.Changes) {
    printFindings(C, OS);
    if (C.Is == r::Trend::Unchanged)
      continue;
    Rows.push_back({std::string(nameOf(C.Is)), C.Name, C.File, C.Target});
    for (const std::string &Name : Shown)
      Rows.back().push_back(figure(C, Name));
  }
  if (Rows.size() > 1) {
    printTable(OS, Rows, 0, /*TextColumns=*/4);
    OS << '\n';
  }
  paint(OS, D.Result == r::Outcome::Pass ? Colour::GREEN : Colour::RED,
        verdict(D), /*Bold=*/true);
  OS << '\n';
}

void printVerdicts(const r::Report &R, raw_ostream &OS) {
  if (saysNoMatrixCode(R, OS))
    return;
  std::vector<Row> Rows{{"function", "target", "verdict", "evidence"}};
  std::map<r::Verdict, unsigned> Tally;
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings) {
      const r::Verification &V = *L.Verified;
      ++Tally[V.Result];
      Rows.push_back({F.Name, L.Target, verdictName(V), evidence(V)});
    }
  printTable(OS, Rows, 0, /*TextColumns=*/4);
  OS << formatv("\n{0} ok, {1} wrong, {2} not run\n", Tally[r::Verdict::Ok],
                Tally[r::Verdict::Wrong], Tally[r::Verdict::NotRun]);
}

} // namespace matlens
