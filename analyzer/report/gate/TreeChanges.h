// What the expression trees of a function, and the decisions about them, say
// of a change.

#pragma once

#include "analyzer/report/gate/Diff.h"
#include "analyzer/report/gate/Match.h"

namespace matlens::report {

class TreeChanges {
public:
  /// \p Old may be null.
  TreeChanges(const Summary *Old, const Summary &New);

  /// The lost fusions and matrix units. Their messages have only the figures.
  std::vector<Finding> losses() const;
  /// Gives \p F the place and the tree of the expression in which its metric
  /// grew most, or else of the costliest, and a cause if it has grown.
  void blame(Finding &F) const;
  /// Gives \p F the tree that has changed at its line or beside it, if any.
  void illustrate(Finding &F) const;
  std::vector<ChangedExpression> list() const;

private:
  using Trees = Pair<ExpressionSummary>;
  struct Loss;

  bool grew(const std::string &GaugeName) const;
  Trees grownMost(const std::string &GaugeName) const;
  std::string causeOf(Trees T) const;
  std::optional<Loss> findLoss(DecisionKind Kind) const;
  std::string reasonFor(const Loss &L, DecisionKind Kind) const;
  std::optional<Finding> lostUnit() const;
  std::optional<Finding> lostFusion() const;
  Finding lost(Finding F, const std::string &What, Trees At,
               std::string Because) const;
  void place(Finding &F, Trees At) const;

  const Summary *Old, &New;
  std::vector<Trees> Expressions;
};

/// "one more product", "2 more products".
std::string moreProducts(unsigned Count);

} // namespace matlens::report
