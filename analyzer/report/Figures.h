// The totals of a lowering, each with what is known about it. The tables, CSV,
// baselines and limits all read them from here.

#pragma once

#include "analyzer/report/Report.h"

#include <algorithm>
#include <functional>
#include <span>

namespace matlens::report {

/// From the most certain to the least.
enum class Certainty { Counted, Assumed, Unknown };

enum class Scope {
  WithCallees,
  Own, ///< It leaves out the functions that are called, as it is meant to.
  Incomplete ///< It should have their work, and lacks some.
};

struct Figure {
  /// It means nothing if the figure is unknown.
  uint64_t Value = 0;
  Certainty Is = Certainty::Unknown;
  Scope Covers = Scope::WithCallees;

  bool operator==(const Figure &) const = default;
  std::optional<uint64_t> known() const {
    return Is == Certainty::Unknown ? std::nullopt : std::optional(Value);
  }
  /// A sum is no more certain and no more complete than its parts.
  Figure operator+(const Figure &Other) const {
    return {addCounts(Value, Other.Value), std::max(Is, Other.Is),
            std::max(Covers, Other.Covers)};
  }
};

/// One kind of figure.
struct Gauge {
  /// As JSON, CSV and limits spell it.
  std::string Name;
  /// Otherwise the gate holds it only where a limit names it.
  bool AlwaysWatched = false;
  enum Family {
    OfCounts,
    OfEstimate, ///< Only `--estimate` gives it.
    OfWhole
  } Part = OfCounts;
  /// It depends on how often code runs, and so on what was assumed about that.
  bool CountsRuns = true;
  std::function<std::optional<uint64_t>(const Lowering &)> Read;
};

std::span<const Gauge> gauges();
/// Null if there is none of that name.
const Gauge *findGauge(std::string_view Name);

Figure figureOf(const Lowering &L, const Gauge &G);
/// The gauge has to exist.
Figure figureOf(const Lowering &L, std::string_view GaugeName);
/// By gauge, without the unknown ones.
std::map<std::string, Figure> figuresOf(const Lowering &L);

} // namespace matlens::report
