// What changed between two states of the code, and whether that is allowed.
// data/diff.schema.json describes its JSON.

#pragma once

#include "analyzer/report/gate/Limits.h"

#include <string_view>

namespace matlens::report {

enum class Breach { Count, Budget, Fusion, Unit };

constexpr std::string_view nameOf(Breach B) {
  return std::array{"count-increased", "over-budget", "fusion-lost",
                    "matrix-unit-lost"}[size_t(B)];
}

/// One reason to fail.
struct Finding {
  Breach Broken = Breach::Count;
  /// A gauge, FusionMetric or UnitMetric. The last two count products, and
  /// their limit is the least that passes.
  std::string Metric;
  std::optional<uint64_t> Old;
  uint64_t New = 0;
  uint64_t Limit = 0;
  Location Where;
  /// The tree that changed most, and the decision behind that.
  std::string Expression;
  std::string Because;
  /// The figures and the cause, in one line.
  std::string Message;
};

struct FigureChange {
  std::string Metric;
  /// Absent where it is unknown.
  std::optional<uint64_t> Old, New;
  /// On at least one side.
  bool IsAssumed = false;
};

/// The side on which it does not exist has an empty tree.
struct ChangedExpression {
  Location Where;
  std::string OldTree, NewTree;
  Counts Old, New;
};

/// Tolerated means that something grew, but no further than its limit.
enum class Trend { Regressed, Tolerated, Improved, New, Removed, Unchanged };

constexpr std::string_view nameOf(Trend T) {
  return std::array{"regressed", "tolerated", "improved",
                    "new",       "removed",   "unchanged"}[size_t(T)];
}

/// One function under one target.
struct Change : RowKey {
  std::string Name;
  unsigned Line = 0;
  Trend Is = Trend::Unchanged;
  std::vector<FigureChange> Figures;
  std::vector<Finding> Findings;
  std::vector<ChangedExpression> Expressions;

  const RowKey &key() const { return *this; }
  std::string title() const { return titleOf(Name, *this); }
};

/// Incomplete means that nothing regressed, but an input failed.
enum class Outcome { Pass, Incomplete, Fail };

struct Diff {
  std::string Matlens;
  std::string Llvm;
  /// What was compared.
  std::string Old, New;
  Outcome Result = Outcome::Pass;
  std::vector<std::string> Failed;
  std::vector<std::string> Warnings;
  /// In the order of Trend.
  std::vector<Change> Changes;
};

Diff diff(std::span<const Summary> Old, const Report &New,
          std::span<const Rule> Rules);

} // namespace matlens::report
