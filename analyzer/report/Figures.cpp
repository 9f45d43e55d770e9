#include "analyzer/report/Figures.h"

namespace matlens::report {
namespace {

using Number = std::optional<uint64_t>;

Number roundedCycles(const Lowering &L) {
  if (!L.Estimated || !L.Estimated->Cycles)
    return std::nullopt;
  return uint64_t(std::clamp(*L.Estimated->Cycles + 0.5, 0.0, 1e19));
}

Gauge gaugeOf(const Metric &M) {
  return {.Name = M.Name,
          .AlwaysWatched = true,
          .Read = [M](const Lowering &L) { return L.Total.*M.Field; }};
}

Gauge gaugeOf(const EstimateMetric &M) {
  return {.Name = M.Name,
          .AlwaysWatched =
              M.Field == &Estimate::Spills || M.Field == &Estimate::CodeBytes,
          .Part = Gauge::OfEstimate,
          .CountsRuns = M.Field != &Estimate::CodeBytes &&
                        M.Field != &Estimate::StackBytes,
          .Read = [M](const Lowering &L) {
            return L.Estimated ? Number(*L.Estimated.*M.Field) : std::nullopt;
          }};
}

Gauge gaugeOf(const WorkMetric &M) {
  return {.Name = M.gauge(),
          .AlwaysWatched = true,
          .Part = Gauge::OfWhole,
          .Read = [M](const Lowering &L) {
            return L.AllWork ? Number(L.AllWork->Total.*M.Field) : std::nullopt;
          }};
}

/// Their order is that of the CSV columns.
std::vector<Gauge> listGauges() {
  std::vector<Gauge> All;
  auto Add = [&](const auto &M) { All.push_back(gaugeOf(M)); };
  std::ranges::for_each(Metrics, Add);
  All.push_back({.Name = "matrix_ops", .Read = &Lowering::MatrixOps});
  All.push_back({.Name = "peak_registers",
                 .CountsRuns = false,
                 .Read = &Lowering::PeakRegisters});
  std::ranges::for_each(EstimateMetrics, Add);
  All.push_back(
      {.Name = "cycles", .Part = Gauge::OfEstimate, .Read = roundedCycles});
  std::ranges::for_each(WorkMetrics, Add);
  return All;
}

} // namespace

std::span<const Gauge> gauges() {
  static const std::vector<Gauge> All = listGauges();
  return All;
}

const Gauge *findGauge(std::string_view Name) {
  auto Found = std::ranges::find(gauges(), Name, &Gauge::Name);
  return Found == gauges().end() ? nullptr : &*Found;
}

Figure figureOf(const Lowering &L, const Gauge &G) {
  Number Value = G.Read(L);
  if (!Value || (G.Part == Gauge::OfCounts && !L.hasCounts()) ||
      std::ranges::count(L.Lacks, G.Name))
    return {};
  Figure Found{*Value, G.CountsRuns && L.restsOnAssumption()
                           ? Certainty::Assumed
                           : Certainty::Counted};
  if (std::ranges::any_of(L.Assumed, &Assumption::leavesOutWork))
    Found.Covers = G.Part == Gauge::OfWhole ? Scope::Incomplete : Scope::Own;
  else if (G.Part != Gauge::OfWhole && L.AllWork && L.AllWork->MakesCalls)
    Found.Covers = Scope::Own;
  return Found;
}

Figure figureOf(const Lowering &L, std::string_view GaugeName) {
  return figureOf(L, *findGauge(GaugeName));
}

std::map<std::string, Figure> figuresOf(const Lowering &L) {
  std::map<std::string, Figure> Figures;
  for (const Gauge &G : gauges())
    if (Figure F = figureOf(L, G); F.known())
      Figures[G.Name] = F;
  return Figures;
}

} // namespace matlens::report
