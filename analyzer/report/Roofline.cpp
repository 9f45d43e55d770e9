#include "analyzer/report/Roofline.h"

#include <algorithm>
#include <cmath>

namespace matlens::report {

static constexpr int MostTicks = 8;

static LogAxis axisAround(const std::vector<double> &Values) {
  auto [Least, Most] = std::ranges::minmax(Values);
  return {int(std::floor(std::log2(Least))) - 1,
          int(std::floor(std::log2(Most))) + 1};
}

std::optional<RooflinePoint> rooflinePoint(const Lowering &L) {
  if (!L.Estimated)
    return std::nullopt;
  double Cycles = L.Timed && L.Timed->ranAll()
                      ? L.Timed->cycles()
                      : L.Estimated->Cycles.value_or(0);
  auto Macs = double(L.Total.Macs);
  double PerByte =
      Macs / (double(L.Total.BytesLoaded) + double(L.Total.BytesStored));
  double ByMacs = L.Estimated->PeakMacsPerCycle;
  double ByBytes = L.Estimated->PeakBytesPerCycle * PerByte;
  for (double Value : {PerByte, Macs / Cycles, ByMacs, ByBytes})
    if (std::isnan(Value) || Value <= 1e-30 || Value >= 1e30)
      return std::nullopt;
  return RooflinePoint{PerByte, Macs / Cycles, std::min(ByMacs, ByBytes),
                       ByBytes < ByMacs};
}

double LogAxis::placeOf(double Value) const {
  return (std::log2(Value) - Least) / (Most - Least);
}

std::vector<std::pair<double, std::string>> LogAxis::ticks() const {
  std::vector<std::pair<double, std::string>> All;
  for (int Power = Least; Power <= Most;
       Power += (Most - Least) / MostTicks + 1)
    All.emplace_back(std::exp2(Power),
                     std::abs(Power) > 16
                         ? "2^" + std::to_string(Power)
                         : (Power < 0 ? "1/" : "") +
                               std::to_string(1 << std::abs(Power)));
  return All;
}

std::array<std::pair<double, double>, 3>
RooflineAxes::roofOf(const Estimate &E) const {
  double Start =
      std::max(std::exp2(X.Least), std::exp2(Y.Least) / E.PeakBytesPerCycle);
  return {{{Start, Start * E.PeakBytesPerCycle},
           {E.PeakMacsPerCycle / E.PeakBytesPerCycle, E.PeakMacsPerCycle},
           {std::exp2(X.Most), E.PeakMacsPerCycle}}};
}

std::optional<RooflineAxes>
rooflineAxes(std::span<const Lowering *const> Lowerings) {
  std::vector<double> PerByte, PerCycle;
  for (const Lowering *L : Lowerings)
    if (std::optional<RooflinePoint> At = rooflinePoint(*L)) {
      const Estimate &E = *L->Estimated;
      PerByte.insert(PerByte.end(), {At->MacsPerByte,
                                     E.PeakMacsPerCycle / E.PeakBytesPerCycle});
      PerCycle.insert(PerCycle.end(), {At->MacsPerCycle, E.PeakMacsPerCycle});
    }
  if (PerByte.empty())
    return std::nullopt;
  return RooflineAxes{axisAround(PerByte), axisAround(PerCycle)};
}

} // namespace matlens::report
