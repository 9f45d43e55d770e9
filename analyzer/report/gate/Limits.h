// How far a count may grow before the gate fails.

#pragma once

#include "analyzer/report/gate/Summary.h"

namespace matlens::report {

/// Rules can name these like metrics, but only to ignore them.
inline constexpr const char *FusionMetric = "fusion";
inline constexpr const char *UnitMetric = "unit";
inline constexpr const char *RestrictMetric = "restrict";
inline constexpr const char *AssumedMetric = "assumed";
inline constexpr const char *NotCountedMetric = "not_counted";
inline constexpr std::array<std::string_view, 5> LossMetrics = {
    FusionMetric, UnitMetric, RestrictMetric, AssumedMetric, NotCountedMetric};

struct Limit {
  std::optional<double> Percent;
  std::optional<uint64_t> Absolute;
  std::optional<uint64_t> Budget;
  std::optional<bool> Ignore;

  /// The larger of the two tolerances counts.
  uint64_t mostAfter(uint64_t Old) const;
};

/// An empty pattern, metric or target stands for all.
struct Rule {
  /// A glob for the symbol, or for the name with or without its parameters.
  std::string Function;
  std::string Metric;
  std::string Target;
  Limit Sets;

  bool covers(const Summary &S) const;
  /// A plain name, such as `loads`, also stands for that of the whole.
  bool names(const Gauge &G) const;
  bool hasNumber() const {
    return Sets.Percent || Sets.Absolute || Sets.Budget;
  }
  /// As a flag would name it.
  std::string spell() const;
};

/// Later rules override what earlier ones set.
Limit limitFor(std::span<const Rule> Rules, const Summary &S, const Gauge &G);

} // namespace matlens::report
