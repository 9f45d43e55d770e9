#include "analyzer/render/Text.h"

#include "analyzer/render/Table.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

using Row = std::vector<std::string>;
using Colour = raw_ostream::Colors;

void paint(raw_ostream &OS, Colour C, const Twine &Text, bool Bold = false) {
  OS.changeColor(C, Bold) << printable(Text.str());
  OS.resetColor();
}

std::string label(const r::Metric &M) {
  std::string Name = M.Name;
  replace(Name, '_', ' ');
  return Name;
}

Row heading(Row Start) {
  append_range(Start, map_range(r::Metrics, label));
  return Start;
}

Row figures(Row Start, const r::Counts &C) {
  for (const r::Metric &M : r::Metrics)
    Start.push_back(withSeparators(C.*M.Field));
  return Start;
}

std::string inWords(const r::Counts &C) {
  return formatv("{0:N} loads, {1:N} stores, {2:N} compute, {3:N} shuffles",
                 C.Loads, C.Stores, C.Compute, C.Shuffles);
}

std::string place(const std::string &File, unsigned Line) {
  return Line ? File + ":" + utostr(Line) : File;
}

std::string machine(const r::Lowering &L) {
  return formatv("target {0} on {1} ({2}{3})", L.Target, L.Cpu,
                 L.VectorBits ? utostr(L.VectorBits) + "-bit vectors"
                              : "no vectors",
                 L.Layout == "row-major" ? ", row-major" : "");
}

struct Entry {
  const r::Function *F;
  const r::Lowering *L;
};

std::vector<Entry> costliestFirst(const r::Report &R) {
  std::multimap<uint64_t, Entry, std::greater<>> ByCost;
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings)
      ByCost.insert({L.Total.operations(), {&F, &L}});
  auto InOrder = make_second_range(ByCost);
  return {InOrder.begin(), InOrder.end()};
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

void printExpression(const r::Expression &E, raw_ostream &OS) {
  OS << "\n  ";
  paint(OS, Colour::CYAN,
        E.Where.Line
            ? formatv("line {0}:{1}", E.Where.Line, E.Where.Column).str()
            : "expression");
  OS << "  " << inWords(E.Own) << '\n';
  if (E.Shared.operations() != 0)
    OS << "  shared with other expressions: " << inWords(E.Shared) << '\n';
  for (StringRef Line : split(E.Text, '\n'))
    OS << "    " << printable(Line) << '\n';
}

void printNote(raw_ostream &OS, Colour C, StringRef Kind, const Twine &Text) {
  OS << "  ";
  paint(OS, C, formatv("{0,-9}", Kind));
  OS << printable(Text.str()) << '\n';
}

void printDetails(Entry E, bool NameMachine, raw_ostream &OS) {
  const r::Lowering &L = *E.L;
  OS << '\n';
  paint(OS, Colour::SAVEDCOLOR, E.F->Name, /*Bold=*/true);
  OS << "  " << printable(place(E.F->File, E.F->Line));
  OS << (NameMachine ? "  " + printable(machine(L)) : "") << '\n';
  if (L.Status != "declined")
    OS << formatv("  {0}; at most {1} of {2} registers\n", inWords(L.Total),
                  L.PeakRegisters, L.Registers);
  if (L.IfOverlap.operations() != 0)
    OS << "  only if operands overlap: " << inWords(L.IfOverlap) << '\n';
  for (const std::string &Warning : L.Warnings)
    printNote(OS, Colour::MAGENTA, "warning", Warning);
  for (const std::string &Assumption : L.Assumed)
    printNote(OS, Colour::MAGENTA, "assumed", Assumption);
  if (L.Subprograms.size() > 1)
    printSubprograms(L, OS);
  for (const r::Expression &Tree : L.Expressions)
    printExpression(Tree, OS);

  if (!L.Decisions.empty())
    OS << '\n';
  for (const r::Decision &D : L.Decisions)
    printNote(OS, D.Taken ? Colour::BLUE : Colour::YELLOW,
              D.Taken ? "taken" : "declined",
              (D.Where.Line ? "line " + utostr(D.Where.Line) + ": " : "") +
                  D.Reason);
}

bool saysNoMatrixCode(const r::Report &R, raw_ostream &OS) {
  if (R.Functions.empty())
    OS << "no matrix code in " << printable(join(R.Inputs, ", ")) << '\n';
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

  std::vector<Row> Rows{heading({"function"})};
  for (Entry E : Entries)
    Rows.push_back(E.L->Status == "declined"
                       ? Row{E.F->Name, "-"}
                       : figures({E.F->Name}, E.L->Total));
  printTable(OS, Rows, 0);
  for (Entry E : Entries)
    printDetails(E, !OneMachine, OS);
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
      if (V.Result != r::Verdict::Ok) {
        Rows.push_back({F.Name, L.Target,
                        V.Result == r::Verdict::Wrong ? "wrong" : "not-run",
                        V.Reason});
        continue;
      }
      std::string Error =
          V.LargestError
              ? formatv("largest error {0:E1}, at most {1:P0} of its bound",
                        *V.LargestError, V.ShareOfBound.value_or(0))
                    .str()
              : "bit-identical";
      Rows.push_back({F.Name, L.Target, "ok",
                      formatv("{0} cases, {1}, {2}", V.Cases, V.RanOn, Error)});
    }
  printTable(OS, Rows, 0, /*TextColumns=*/4);
  OS << formatv("\n{0} ok, {1} wrong, {2} not run\n", Tally[r::Verdict::Ok],
                Tally[r::Verdict::Wrong], Tally[r::Verdict::NotRun]);
}

} // namespace matlens
