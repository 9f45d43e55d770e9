// What the gate remembers of a report, and so what a baseline holds.

#pragma once

#include "analyzer/report/Figures.h"
#include "analyzer/report/gate/Frames.h"

namespace matlens::report {

struct ExpressionSummary {
  /// On one line and without places.
  std::string Tree;
  /// Its own and its shared operations.
  Counts Cost;
  unsigned Products = 0;
  /// The variable that it stores to, as "%C", or else its last operation.
  std::string Destination;
  /// A baseline keeps only their kinds, and whether they were taken.
  std::vector<Decision> Decisions;
  /// A baseline keeps neither of these.
  Location Where;
  std::string Text;
};

/// One function under one target.
struct Summary : RowKey {
  std::string Name;
  bool Declined = false;
  /// By gauge, without the unknown ones.
  std::map<std::string, Figure> Figures;
  std::vector<ExpressionSummary> Expressions;
  /// Those that are about no one expression.
  std::vector<Decision> Decisions;
  /// A baseline keeps none of their places.
  std::vector<Assumption> Assumed;
  /// These three come with a whole.
  std::string Hash;
  unsigned OverlapTests = 0;
  std::vector<Frame> Frames;
  /// A baseline keeps neither of these.
  unsigned Line = 0;
  std::string WhyDeclined;

  const RowKey &key() const { return *this; }
  Figure figure(const std::string &GaugeName) const {
    auto Found = Figures.find(GaugeName);
    return Found == Figures.end() ? Figure() : Found->second;
  }
  bool hasWhole() const { return Figures.contains("whole.loads"); }
  /// Loads, stores and compute, of the whole if there is one.
  uint64_t operations() const;
};

void sortByKey(std::vector<Summary> &All);
/// In the order of their keys.
std::vector<Summary> summarize(const Report &R);

/// For each decision, the expression that it is about, if any.
std::vector<std::optional<unsigned>> expressionsOfDecisions(const Lowering &L);

} // namespace matlens::report
