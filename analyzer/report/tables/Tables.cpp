#include "analyzer/report/tables/Tables.h"

#include "analyzer/report/tables/Speed.h"

#include <set>

namespace r = matlens::report;

namespace matlens {
namespace {

/// "96 → 352", or the one figure if it is the same or has only one side.
Cell figure(const r::Change &C, std::string_view MetricName) {
  auto F = std::ranges::find(C.Figures, MetricName, &r::FigureChange::Metric);
  if (F == C.Figures.end())
    return Cell::unknown();
  Cell Latest = Cell::ofCount(F->New ? *F->New : F->Old.value_or(0));
  if (F->Old && F->New && F->Old != F->New)
    Latest.Text.insert(0, withSeparators(*F->Old) + " → ");
  Latest.Is = F->IsAssumed ? r::Certainty::Assumed : r::Certainty::Counted;
  Latest.Text = marked(Latest.Text, Latest.Is);
  return Latest;
}

/// Merged reports may hold a function at several sizes.
std::string nameOf(Entry E) {
  bool HasOtherSizes =
      std::ranges::any_of(E.F->Lowerings, [&](const r::Lowering &L) {
        return L.Sizes != E.L->Sizes;
      });
  return E.F->title() + (HasOtherSizes && !E.L->Sizes.empty()
                             ? " at " + E.L->key().Sizes
                             : "");
}

bool haveOneTarget(std::span<const Entry> Entries) {
  return std::ranges::all_of(
      Entries, [&](Entry E) { return E.L->Target == Entries[0].L->Target; });
}

/// The operations that decide, and any other figure that has changed or failed.
/// Where wholes decide, the counts of the engine are left out.
std::vector<std::string> metricsToShow(const r::Diff &D, bool Unchanged) {
  std::set<std::string> Wanted;
  for (const r::Change &C : D.Changes) {
    if ((C.Is == r::Trend::Unchanged) != Unchanged)
      continue;
    auto Loads =
        std::ranges::find(C.Figures, "whole.loads", &r::FigureChange::Metric);
    bool HasOneSide = C.Is >= r::Trend::New && C.Is <= r::Trend::Unread;
    bool ByWhole =
        Loads != C.Figures.end() && (HasOneSide || (Loads->Old && Loads->New));
    for (const r::Metric &M : r::Metrics)
      if (!ByWhole)
        Wanted.insert(M.Name);
    if (ByWhole)
      Wanted.insert({"whole.loads", "whole.stores", "whole.compute",
                     "whole.shuffles", "whole.flops"});
    for (const r::Finding &F : C.Findings)
      Wanted.insert(F.Metric);
    for (const r::FigureChange &F : C.Figures)
      if (const r::Gauge *G = r::findGauge(F.Metric);
          G && F.Old && F.New && F.Old != F.New &&
          (!ByWhole || G->Part != G->OfCounts))
        Wanted.insert(F.Metric);
  }
  std::vector<std::string> Names;
  for (const r::Gauge &G : r::gauges())
    if (Wanted.contains(G.Name))
      Names.push_back(G.Name);
  return Names;
}

} // namespace

Table wholeTable(std::span<const Entry> Entries) {
  bool OneTarget = haveOneTarget(Entries);
  Table Out{{{"function"}}, OneTarget ? 1U : 2U, /*MaySort=*/true};
  if (!OneTarget)
    Out.Rows[0].emplace_back("target");
  for (const r::WorkMetric &M : r::WorkMetrics)
    Out.Rows[0].emplace_back(label(M.Name));
  Out.Rows[0].emplace_back("explained");
  bool HasProfile = std::ranges::any_of(
      Entries, [](Entry E) { return E.F->Calls.has_value(); });
  if (HasProfile)
    Out.Rows[0].insert(Out.Rows[0].end(), {"calls", "operations in all"});
  for (Entry E : Entries) {
    Row &Cells = Out.Rows.emplace_back(Row{nameOf(E)});
    if (!OneTarget)
      Cells.emplace_back(E.L->Target);
    for (const r::WorkMetric &M : r::WorkMetrics)
      Cells.push_back(figure(*E.L, M.gauge()));
    Cells.push_back(explainedShare(*E.L));
    if (E.F->Calls)
      Cells.insert(
          Cells.end(),
          {Cell::ofCount(*E.F->Calls),
           countIn(*E.L, r::multiplyCounts(*E.F->Calls,
                                           E.L->totalOfAll().operations()))});
    else if (HasProfile)
      Cells.insert(Cells.end(), 2, Cell::unknown("not in the profile"));
  }
  return Out;
}

Table lineTable(Entry E) {
  const r::Whole &All = *E.L->AllWork;
  // For each callee, what stands under it: a line of its own, or a call.
  struct Item {
    r::Location Where;
    std::optional<unsigned> Called;
    const r::Work *Done;
  };
  std::vector<std::vector<Item>> Under(All.Subprograms.size());
  for (const r::LineWork &Line : All.Lines)
    if (!All.Subprograms[Line.Subprogram].IsLibrary)
      Under[Line.Subprogram].push_back({Line.Where, {}, &Line.Done});
  for (unsigned Id = 1; Id < All.Subprograms.size(); ++Id) {
    const r::Callee &C = All.Subprograms[Id];
    Under[*C.Parent].push_back({C.CalledAt, Id, &C.Inclusive});
  }

  std::vector<r::WorkMetric> Shown = shownWorkOf(All.Total);
  Table Out{{{"whole, by line"}}};
  for (const r::WorkMetric &M : Shown)
    Out.Rows[0].emplace_back(label(M.Name));
  std::vector<std::pair<Item, unsigned>> Pending;
  auto Open = [&](unsigned Id, unsigned Depth) {
    std::ranges::sort(Under[Id], std::greater(), [](const Item &I) {
      return std::tie(I.Where, I.Called);
    });
    for (const Item &I : Under[Id])
      Pending.emplace_back(I, Depth);
  };
  for (Open(0, 0); !Pending.empty();) {
    auto [Own, Depth] = Pending.back();
    Pending.pop_back();
    std::string Title = Own.Where.File == E.F->File && Own.Where.Line
                            ? "line " + std::to_string(Own.Where.Line)
                            : place(Own.Where.File, Own.Where.Line);
    if (Own.Called) {
      Title += ": " + All.Subprograms[*Own.Called].Name;
      Open(*Own.Called, Depth + 1);
    }
    Row &Cells =
        Out.Rows.emplace_back(Row{std::string(2 * Depth, ' ') + Title});
    for (const r::WorkMetric &M : Shown)
      Cells.push_back(countIn(*E.L, Own.Done->*M.Field));
  }
  return Out;
}

std::vector<Entry> understoodAmong(std::span<const Entry> Entries) {
  std::vector<Entry> Some;
  std::ranges::copy_if(Entries, std::back_inserter(Some), [](Entry E) {
    return !E.L->AllWork || E.L->hasCounts() || E.L->Estimated;
  });
  return Some;
}

Table countTable(std::span<const Entry> Entries) {
  bool OneTarget = haveOneTarget(Entries);
  bool UsesUnit =
      std::ranges::any_of(Entries, [](Entry E) { return E.L->MatrixOps != 0; });
  bool Estimated = std::ranges::any_of(
      Entries, [](Entry E) { return E.L->Estimated.has_value(); });
  std::vector<Row> Rows{{"function"}};
  if (!OneTarget)
    Rows[0].emplace_back("target");
  for (const r::Metric &M : r::Metrics)
    Rows[0].emplace_back(label(M.Name));
  if (UsesUnit)
    Rows[0].insert(Rows[0].end(), {"matrix ops", "unit use"});
  if (Estimated)
    Rows[0].emplace_back("cycles (model)");
  for (Entry E : Entries) {
    Row &Cells = Rows.emplace_back(Row{nameOf(E)});
    if (!OneTarget)
      Cells.emplace_back(E.L->Target);
    for (const r::Metric &M : r::Metrics)
      Cells.push_back(figure(*E.L, M.Name));
    if (UsesUnit)
      Cells.insert(Cells.end(), {countIn(*E.L, E.L->MatrixOps), unitUse(*E.L)});
    if (Estimated)
      Cells.push_back(estimatedCycles(*E.L));
  }
  return {std::move(Rows), OneTarget ? 1U : 2U, /*MaySort=*/true};
}

Table subprogramTable(const r::Lowering &L) {
  std::vector<std::vector<unsigned>> Children(L.Subprograms.size());
  for (unsigned Id = L.Subprograms.size(); Id-- > 0;)
    if (std::optional<unsigned> Parent = L.Subprograms[Id].Parent)
      Children[*Parent].push_back(Id);

  std::vector<Row> Rows{
      {"self / inclusive", "loads", "stores", "compute", "shuffles"}};
  std::vector<std::pair<unsigned, unsigned>> Pending{{0, 0}};
  while (!Pending.empty()) {
    auto [Id, Depth] = Pending.back();
    Pending.pop_back();
    const r::Subprogram &S = L.Subprograms[Id];
    Row &Cells = Rows.emplace_back(Row{std::string(2 * Depth, ' ') + S.Name});
    for (const r::Metric &M : OperationMetrics)
      Cells.emplace_back(countIn(L, S.Self.*M.Field).Text + " / " +
                         countIn(L, S.Inclusive.*M.Field).Text);
    for (unsigned Child : Children[Id])
      Pending.push_back({Child, Depth + 1});
  }
  return {std::move(Rows)};
}

Table argumentTable(const r::Launch &K) {
  Table Out{{{"argument", "kind", "type", "bytes"}}, /*TextColumns=*/3};
  for (const r::Argument &A : K.Arguments)
    Out.Rows.push_back({A.Name, A.Kind, A.Type,
                        A.Bytes ? Cell::ofCount(A.Bytes) : Cell::unknown()});
  return Out;
}

Table verdictTable(const r::Report &R) {
  Table Out{{{"function", "target", "verdict", "evidence"}},
            /*TextColumns=*/4,
            /*MaySort=*/true};
  for (const r::Function &F : R.Functions)
    for (const r::Lowering &L : F.Lowerings)
      Out.Rows.push_back({F.title(), L.Target, verdictName(*L.Verified),
                          evidence(*L.Verified)});
  return Out;
}

Table changeTable(const r::Diff &D, bool Unchanged) {
  std::vector<std::string> Shown = metricsToShow(D, Unchanged);
  Table Out{{{"", "function", "file", "target"}},
            /*TextColumns=*/4,
            /*MaySort=*/true};
  bool HasCounts =
      !Shown.empty() && r::findGauge(Shown[0])->Part == r::Gauge::OfCounts;
  for (const std::string &Name : Shown)
    Out.Rows[0].emplace_back(
        label(HasCounts ? Name : Name.substr(Name.find('.') + 1)));
  for (const r::Change &C : D.Changes) {
    if ((C.Is == r::Trend::Unchanged) != Unchanged)
      continue;
    Out.Rows.push_back(
        {std::string(nameOf(C.Is)), C.title(), C.File, C.Target});
    for (const std::string &Name : Shown)
      Out.Rows.back().push_back(figure(C, Name));
  }
  return Out;
}

} // namespace matlens
