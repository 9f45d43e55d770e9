// What changed between two states of the code, and whether that is allowed.
// data/diff.schema.json describes its JSON.

#pragma once

#include "analyzer/report/gate/Limits.h"

#include <string_view>

namespace matlens::report {

enum class Breach {
  Count,
  Budget,
  Fusion,
  Unit,
  Restrict,
  Assumed,
  NotCounted,
  Strict ///< A function is new or gone.
};

constexpr std::string_view nameOf(Breach B) {
  return std::array{"count-increased",  "over-budget",     "fusion-lost",
                    "matrix-unit-lost", "restrict-lost",   "now-assumed",
                    "not-counted",      "baseline-differs"}[size_t(B)];
}

/// One reason to fail.
struct Finding {
  Breach Broken = Breach::Count;
  /// A gauge, or one of LossMetrics. FusionMetric and UnitMetric count
  /// products, and their limit is the least that passes.
  std::string Metric;
  std::optional<uint64_t> Old;
  uint64_t New = 0;
  uint64_t Limit = 0;
  /// The line that was edited, if that is known.
  Location Where;
  /// The tree that changed there, if any.
  std::string Expression;
  std::string Because;
  /// The figures and the cause, in one line.
  std::string Message;
  /// What else the same cause takes past its limit.
  std::vector<std::string> OtherMetrics, OtherFunctions;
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

enum class Trend {
  Regressed,
  New,
  Removed,
  Unread,    ///< Its file was not among the inputs.
  Tolerated, ///< Something grew, but no further than its limit.
  Unsure,    ///< Something fell, but the two sides are not known alike.
  Recounted, ///< The code is the same, and a figure is not.
  Improved,
  Unchanged
};

constexpr std::string_view nameOf(Trend T) {
  return std::array{"regressed", "new",       "removed",
                    "unread",    "tolerated", "unsure",
                    "recounted", "improved",  "unchanged"}[size_t(T)];
}

/// One function under one target.
struct Change : RowKey {
  std::string Name;
  unsigned Line = 0;
  Trend Is = Trend::Unchanged;
  std::vector<FigureChange> Figures;
  std::vector<Finding> Findings;
  /// The places of other functions' findings that hold for this one too.
  std::vector<Location> SharedFindings;
  std::vector<ChangedExpression> Expressions;

  bool fails() const { return !Findings.empty() || !SharedFindings.empty(); }
  const RowKey &key() const { return *this; }
  std::string title() const { return titleOf(Name, *this); }
};

/// Incomplete means that nothing regressed, but an input failed or there is an
/// error.
enum class Outcome { Pass, Incomplete, Fail };

struct Diff {
  std::string Matlens;
  std::string Llvm;
  /// What was compared.
  std::string Old, New;
  Outcome Result = Outcome::Pass;
  std::vector<std::string> Failed;
  /// Why a pass would mean nothing.
  std::vector<std::string> Errors;
  std::vector<std::string> Warnings;
  /// In the order of Trend, and the largest regression first.
  std::vector<Change> Changes;
};

struct Terms {
  std::span<const Rule> Rules;
  /// What is new, removed or unread fails too.
  bool IsStrict = false;
  /// The old rows in files that the new side has not read.
  std::set<RowKey> Unread;
  /// Rows that this run leaves to others. A limit may be meant for them.
  std::span<const Summary> Elsewhere;
};

Diff diff(std::span<const Summary> Old, const Report &New,
          const Terms &Agreed = {});

} // namespace matlens::report
