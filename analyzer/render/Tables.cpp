#include "analyzer/render/Tables.h"

#include "analyzer/render/Speed.h"
#include "analyzer/report/Roofline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
namespace r = matlens::report;

namespace matlens {
namespace {

/// Says each sentence once, with the targets that it holds for.
class Footnotes {
public:
  void add(const std::string &Target, const std::string &Text) {
    auto [Entry, IsNew] = Index.try_emplace(Text, Notes.size());
    if (IsNew)
      Notes.push_back({Text, {}});
    std::vector<std::string> &Targets = Notes[Entry->second].second;
    if (!is_contained(Targets, Target))
      Targets.push_back(Target);
  }

  void addAbout(const r::Lowering &L, const std::string &Heading) {
    if (L.Estimated)
      add(Heading, (L.Estimated->Cycles ? "cycles: by " : "cycles: ") +
                       L.Estimated->Model);
    if (L.isDeclined())
      return add(Heading, "declined: " + L.whyDeclined());
    for (const r::Decision &D : L.Decisions)
      if (D.Kind == "unit" && !D.Taken && L.Status == "partial")
        add(Heading, formatv("declined the product at line {0}: {1}",
                             D.Where.Line, D.Reason));
    for (const Note &N : caveats(L))
      add(Heading, N.Kind + ": " + N.Text);
  }

  void appendTo(std::vector<std::string> &Lines) const {
    for (const auto &[Text, Targets] : Notes)
      Lines.push_back(join(Targets, ", ") + " " + Text);
  }

private:
  StringMap<size_t> Index;
  std::vector<std::pair<std::string, std::vector<std::string>>> Notes;
};

/// "96 → 352", or the one figure if it is the same or has only one side.
std::string figure(const r::Change &C, std::string_view MetricName) {
  auto F = std::ranges::find(C.Figures, MetricName, &r::Figure::Metric);
  if (F == C.Figures.end())
    return "-";
  if (F->Old && F->New && F->Old != F->New)
    return withSeparators(*F->Old) + " → " + withSeparators(*F->New);
  return withSeparators(F->New ? *F->New : F->Old.value_or(0));
}

/// The metrics that every change shows, and any other that changed.
std::vector<std::string> metricsToShow(const r::Diff &D) {
  StringSet<> Wanted;
  for (const r::Change &C : D.Changes) {
    for (const r::Finding &F : C.Findings)
      Wanted.insert(F.Metric);
    for (const r::Figure &F : C.Figures)
      if (C.Is != r::Trend::Unchanged && F.Old && F.New && F.Old != F.New)
        Wanted.insert(F.Metric);
  }
  std::vector<std::string> Names;
  for (const r::Gauge &G : r::gauges())
    if ((G.AlwaysWatched && !G.IsEstimate) || Wanted.contains(G.Name))
      Names.push_back(G.Name);
  return Names;
}

} // namespace

Comparison comparison(const r::Function &F) {
  Comparison Out{.Figures = {{{""}}}};
  Footnotes Notes;
  for (const r::Lowering &Own : F.Lowerings) {
    const r::Lowering &L = Own.IfNarrowed.empty() ? Own : Own.IfNarrowed[0];
    std::string Heading = Own.Target + (&L == &Own ? "" : "*");
    Out.Figures.Rows[0].push_back(Heading);
    Out.Columns.push_back(L.isDeclined() ? nullptr : &L);
    if (&L != &Own)
      Notes.add(Heading, "only with --narrow " + L.Narrow +
                             ", which lowers the precision");
    Notes.addAbout(L, Heading);
    for (const Note &N : adviceNotes(Own))
      Notes.add(Own.Target, N.Kind + ": " + N.Text);
  }

  auto AddRow = [&](const std::string &Name, auto CellOf,
                    const char *IfDeclined = "-") {
    Row Cells{Name};
    for (const r::Lowering *L : Out.Columns)
      Cells.push_back(L ? CellOf(*L) : IfDeclined);
    if (any_of(drop_begin(Cells), [](StringRef Cell) { return Cell != "-"; }))
      Out.Figures.Rows.push_back(std::move(Cells));
  };
  using Text = std::string;
  AddRow(
      "costed on",
      [](const r::Lowering &L) { return L.Cpu.empty() ? "-" : L.Cpu; },
      "declined");
  AddRow("width", [](const r::Lowering &L) -> Text {
    return L.Kernel       ? utostr(L.Kernel->SubgroupSize) + " lanes"
           : L.VectorBits ? utostr(L.VectorBits) + " bits"
                          : "-";
  });
  for (const r::Metric &M : r::Metrics)
    AddRow(label(M.Name), [&](const r::Lowering &L) { return figure(L, M); });
  AddRow("matrix ops", [](const r::Lowering &L) -> Text {
    return L.MatrixOps ? withSeparators(L.MatrixOps) : "-";
  });
  AddRow("unit use", unitUse);
  for (const r::EstimateMetric &M : r::EstimateMetrics)
    AddRow(label(M.Name), [&](const r::Lowering &L) -> Text {
      return L.Estimated ? withSeparators(*L.Estimated.*M.Field) : "-";
    });
  AddRow("cycles (model)", estimatedCycles);
  AddRow("time", [](const r::Lowering &L) -> Text {
    return L.Timed && L.Timed->ran() ? inSeconds(L.Timed->Nanoseconds) : "-";
  });
  for (auto [Name, Field] :
       {std::pair("macs/byte", &r::RooflinePoint::MacsPerByte),
        {"macs/cycle", &r::RooflinePoint::MacsPerCycle}})
    AddRow(Name, [Field](const r::Lowering &L) -> Text {
      std::optional<r::RooflinePoint> At = r::rooflinePoint(L);
      return At ? formatv("{0:F2}", *At.*Field).str() : "-";
    });
  AddRow("roofline", shareOfRoof);
  AddRow("verified", [](const r::Lowering &L) -> Text {
    return L.Verified ? verdictName(*L.Verified) : "-";
  });

  for (const r::Lowering *L : Out.Columns)
    if (L && L->Scalar && Out.Notes.empty())
      Out.Notes.push_back(
          formatv("as plain loops: {0}; {1:N} bytes loaded, {2:N} stored",
                  inWords(*L->Scalar, *L), L->Scalar->BytesLoaded,
                  L->Scalar->BytesStored));
  if (std::optional<std::string> Best = winnerLine(F))
    Out.Notes.insert(Out.Notes.begin(), *Best);
  Notes.appendTo(Out.Notes);
  return Out;
}

Table countTable(std::span<const Entry> Entries) {
  bool OneTarget =
      all_equal(map_range(Entries, [](Entry E) { return E.L->Target; }));
  bool UsesUnit = any_of(Entries, [](Entry E) { return E.L->MatrixOps; });
  bool Estimated = any_of(Entries, [](Entry E) { return E.L->Estimated; });
  std::vector<Row> Rows{{"function"}};
  if (!OneTarget)
    Rows[0].emplace_back("target");
  for (const r::Metric &M : r::Metrics)
    Rows[0].push_back(label(M.Name));
  if (UsesUnit)
    append_values(Rows[0], "matrix ops", "unit use");
  if (Estimated)
    Rows[0].emplace_back("cycles (model)");
  for (Entry E : Entries) {
    Row &Cells = Rows.emplace_back(Row{E.F->Name});
    if (!OneTarget)
      Cells.push_back(E.L->Target);
    for (const r::Metric &M : r::Metrics)
      Cells.push_back(figure(*E.L, M));
    if (UsesUnit)
      append_values(Cells, withSeparators(E.L->MatrixOps), unitUse(*E.L));
    if (Estimated)
      Cells.push_back(estimatedCycles(*E.L));
  }
  return {std::move(Rows), OneTarget ? 1U : 2U};
}

Table subprogramTable(const r::Lowering &L) {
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
    for (const r::Metric &M : OperationMetrics)
      Cells.push_back(
          formatv("{0:N} / {1:N}", S.Self.*M.Field, S.Inclusive.*M.Field));
    for (unsigned Child : reverse(Children[Id]))
      Pending.push_back({Child, Depth + 1});
  }
  return {std::move(Rows)};
}

Table argumentTable(const r::Launch &K) {
  Table Out{{{"argument", "kind", "type", "bytes"}}, /*TextColumns=*/3};
  for (const r::Argument &A : K.Arguments)
    Out.Rows.push_back(
        {A.Name, A.Kind, A.Type, A.Bytes ? withSeparators(A.Bytes) : "-"});
  return Out;
}

Table verdictTable(const r::Report &R) {
  Table Out{{{"function", "target", "verdict", "evidence"}}, /*TextColumns=*/4};
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings)
      Out.Rows.push_back(
          {F.Name, L.Target, verdictName(*L.Verified), evidence(*L.Verified)});
  return Out;
}

Table changeTable(const r::Diff &D, bool Unchanged) {
  std::vector<std::string> Shown = metricsToShow(D);
  Table Out{{{"", "function", "file", "target"}}, /*TextColumns=*/4};
  append_range(Out.Rows[0], map_range(Shown, label));
  for (const r::Change &C : D.Changes) {
    if ((C.Is == r::Trend::Unchanged) != Unchanged)
      continue;
    Out.Rows.push_back({std::string(nameOf(C.Is)), C.Name, C.File, C.Target});
    for (const std::string &Name : Shown)
      Out.Rows.back().push_back(figure(C, Name));
  }
  return Out;
}

} // namespace matlens
