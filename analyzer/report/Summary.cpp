#include "analyzer/report/Summary.h"

#include <algorithm>

namespace matlens::report {
namespace {

constexpr size_t MaxTreeLength = 120;
constexpr const char *CyclesGauge = "cycles";

/// The gauges beside the fields of Counts.
struct Extra {
  const char *Name;
  std::optional<uint64_t> (*Read)(const Lowering &);
};
constexpr std::array Extras = {
    Extra{"matrix_ops",
          [](const Lowering &L) { return std::optional(L.MatrixOps); }},
    Extra{"peak_registers", [](const Lowering &L) {
            return std::optional<uint64_t>(L.PeakRegisters);
          }}};

std::string onOneLine(std::string_view Text) {
  std::string Line;
  auto Skip = [&](size_t Count) {
    Text.remove_prefix(std::min(Count, Text.size()));
  };
  while (!Text.empty()) {
    if (Text.starts_with("shared with remark")) {
      Line += "shared";
      Skip(Text.find_first_of("()"));
    } else if (Text.starts_with("addr %")) {
      Skip(Text.find('%'));
    } else if (Text[0] == '\n') {
      Line += Line.ends_with(',') ? " " : "";
      Skip(Text.find_first_not_of("\n "));
    } else {
      Line += Text[0];
      Skip(1);
    }
  }
  if (Line.size() <= MaxTreeLength)
    return Line;
  // A cut at a space never splits a character.
  size_t Head = Line.rfind(' ', MaxTreeLength * 2 / 3);
  size_t Tail = Line.find(' ', Line.size() - MaxTreeLength / 3);
  Head = Head == std::string::npos ? Line.find('(') + 1 : Head;
  Tail = Tail == std::string::npos ? Line.rfind(' ') : Tail;
  return Tail == std::string::npos || Tail <= Head
             ? Line
             : Line.substr(0, Head) + " ..." + Line.substr(Tail);
}

/// A tree spells each product once, in the first expression that needs it.
unsigned countProducts(const std::string &Text) {
  unsigned Count = 0;
  for (size_t At = 0; (At = Text.find("multiply.", At)) != std::string::npos;
       ++At)
    Count += At == 0 || Text[At - 1] == ' ' || Text[At - 1] == '(';
  return Count;
}

Summary summarize(const Function &F, const Lowering &L) {
  Summary S{F.File, F.Symbol,       F.Name,      L.Target,
            L.Cpu,  L.isDeclined(), figuresOf(L)};
  S.Line = F.Line;
  S.WhyDeclined = S.Declined ? L.whyDeclined() : "";
  for (const Expression &E : L.Expressions) {
    Counts Cost = E.Own;
    Cost += E.Shared;
    S.Expressions.push_back(
        {onOneLine(E.Text), Cost, countProducts(E.Text), {}, E.Where, E.Text});
  }
  std::vector<std::optional<unsigned>> Owners = expressionsOfDecisions(L);
  for (size_t Id = 0; Id < Owners.size(); ++Id)
    (Owners[Id] ? S.Expressions[*Owners[Id]].Decisions : S.Decisions)
        .push_back(L.Decisions[Id]);
  return S;
}

} // namespace

std::span<const Gauge> gauges() {
  static const std::vector<Gauge> All = [] {
    std::vector<Gauge> List;
    List.reserve(Metrics.size() + Extras.size() + EstimateMetrics.size() + 1);
    for (const Metric &M : Metrics)
      List.push_back({M.Name, true});
    for (const Extra &E : Extras)
      List.push_back({E.Name, false});
    for (const EstimateMetric &M : EstimateMetrics)
      List.push_back(
          {M.Name,
           M.Field == &Estimate::Spills || M.Field == &Estimate::CodeBytes,
           /*IsEstimate=*/true});
    List.push_back({CyclesGauge, false, /*IsEstimate=*/true});
    return List;
  }();
  return All;
}

std::map<std::string, uint64_t> figuresOf(const Lowering &L) {
  std::map<std::string, uint64_t> Figures;
  if (!L.hasCounts())
    return Figures;
  for (const Metric &M : Metrics)
    Figures[M.Name] = L.Total.*M.Field;
  for (const Extra &E : Extras)
    if (std::optional<uint64_t> Value = E.Read(L))
      Figures[E.Name] = *Value;
  if (L.Estimated)
    for (const EstimateMetric &M : EstimateMetrics)
      Figures[M.Name] = *L.Estimated.*M.Field;
  if (L.Estimated && L.Estimated->Cycles)
    Figures[CyclesGauge] =
        uint64_t(std::clamp(*L.Estimated->Cycles + 0.5, 0.0, 1e19));
  for (const std::string &Name : L.Lacks)
    Figures.erase(Name);
  return Figures;
}

void sortByIdentity(std::vector<Summary> &All) {
  std::ranges::sort(All, {}, [](const Summary &S) {
    return std::tie(S.File, S.Symbol, S.Target, S.Cpu);
  });
}

std::vector<Summary> summarize(const Report &R) {
  std::vector<Summary> All;
  for (const Function &F : R.Functions)
    for (const Lowering &L : F.Lowerings)
      All.push_back(summarize(F, L));
  sortByIdentity(All);
  return All;
}

std::vector<std::optional<unsigned>> expressionsOfDecisions(const Lowering &L) {
  std::vector<std::optional<unsigned>> OfNode(L.Nodes.size());
  std::map<unsigned, unsigned> EndingAtLine;
  for (unsigned Id = 0; Id < L.Expressions.size(); ++Id) {
    EndingAtLine.try_emplace(L.Expressions[Id].Where.Line, Id);
    std::vector<unsigned> Pending{L.Expressions[Id].Root};
    while (!L.Nodes.empty() && !Pending.empty()) {
      unsigned Next = Pending.back();
      Pending.pop_back();
      if (OfNode[Next])
        continue;
      OfNode[Next] = Id;
      std::ranges::copy(L.Nodes[Next].Operands, std::back_inserter(Pending));
    }
  }

  std::vector<std::optional<unsigned>> Owners;
  for (const Decision &D : L.Decisions) {
    std::optional<unsigned> &Owner = Owners.emplace_back();
    // Remarks have no nodes, only places.
    auto Next = EndingAtLine.lower_bound(D.Where.Line);
    if (D.Node && *D.Node < OfNode.size())
      Owner = OfNode[*D.Node];
    else if (L.Nodes.empty() && !EndingAtLine.empty())
      Owner = (Next == EndingAtLine.end() ? std::prev(Next) : Next)->second;
  }
  return Owners;
}

} // namespace matlens::report
