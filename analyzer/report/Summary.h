// What the gate remembers of a report, and so what a baseline holds.

#pragma once

#include "analyzer/report/Report.h"

#include <span>

namespace matlens::report {

/// A number that the gate can watch.
struct Gauge {
  std::string Name;
  /// Otherwise only a limit that names it makes it count.
  bool AlwaysWatched;
  /// Only `--estimate` gives it.
  bool IsEstimate = false;
};

std::span<const Gauge> gauges();
/// By gauge. One that was not measured is absent.
std::map<std::string, uint64_t> figuresOf(const Lowering &L);

struct ExpressionSummary {
  /// On one line and without places; a long one loses its middle.
  std::string Tree;
  /// Its own and its shared operations.
  Counts Cost;
  unsigned Products = 0;
  /// A baseline keeps only their kinds, and whether they were taken.
  std::vector<Decision> Decisions;
  /// A baseline keeps neither of these.
  Location Where;
  std::string Text;
};

/// One function under one target.
struct Summary {
  std::string File;
  std::string Symbol;
  std::string Name;
  std::string Target;
  std::string Cpu;
  bool Declined = false;
  std::map<std::string, uint64_t> Figures;
  std::vector<ExpressionSummary> Expressions;
  /// Those that are about no one expression.
  std::vector<Decision> Decisions;
  /// A baseline keeps neither of these.
  unsigned Line = 0;
  std::string WhyDeclined;
};

/// By file, symbol, target and CPU.
void sortByIdentity(std::vector<Summary> &All);
/// In that order.
std::vector<Summary> summarize(const Report &R);

/// For each decision, the expression that it is about, if any.
std::vector<std::optional<unsigned>> expressionsOfDecisions(const Lowering &L);

} // namespace matlens::report
