#include "analyzer/report/gate/TreeChanges.h"

#include "analyzer/report/gate/StoredTrees.h"
#include "analyzer/support/Strings.h"

#include <algorithm>

namespace matlens::report {
namespace {

constexpr size_t MaxTreeInMessage = 200;

unsigned count(std::span<const Decision> All, DecisionKind Kind, bool Taken) {
  return std::ranges::count_if(All, [&](const Decision &D) {
    return D.Kind == Kind && D.Taken == Taken;
  });
}

/// The refusal that only \p New has and that says most: of a unit, then of a
/// fusion, then any other.
const Decision *newRefusal(std::span<const Decision> Old,
                           std::span<const Decision> New) {
  std::map<DecisionKind, int> Surplus;
  for (const Decision &D : Old)
    Surplus[D.Kind] -= !D.Taken;
  auto Weight = [](const Decision &D) {
    return std::pair(D.Kind == DecisionKind::Unit,
                     D.Kind == DecisionKind::Fuse);
  };
  const Decision *Best = nullptr;
  for (const Decision &D : New)
    if (!D.Taken && ++Surplus[D.Kind] > 0 &&
        (!Best || Weight(D) > Weight(*Best)))
      Best = &D;
  return Best;
}

std::string asCause(const Decision &D) {
  return D.declines(DecisionKind::Fuse) ? "no longer fused, because " + D.Cause
                                        : D.Cause;
}

/// The products of an expression or a function under one kind of decision.
struct Tally {
  unsigned Products = 0, Taken = 0, Declined = 0;

  Tally &add(std::span<const Decision> Decisions, DecisionKind Kind) {
    Taken += count(Decisions, Kind, true);
    Declined += count(Decisions, Kind, false);
    return *this;
  }
  Tally &add(const ExpressionSummary *E, DecisionKind Kind) {
    Products += E ? E->Products : 0;
    return E ? add(E->Decisions, Kind) : *this;
  }
  int others() const { return int(Products) - int(Taken); }
  /// A product that was deleted is no loss.
  bool isWorseThan(const Tally &Old) const {
    return Taken < Old.Taken &&
           (others() > Old.others() || Declined > Old.Declined);
  }
};

bool differs(Pair<ExpressionSummary> T) {
  return !T.Old || !T.New || T.Old->Cost != T.New->Cost ||
         !isSameTree(T.Old->Tree, T.New->Tree);
}

} // namespace

struct TreeChanges::Loss {
  Tally Before, After;
  Trees At;
};

std::string moreProducts(unsigned Count) {
  return Count == 1 ? "one more product" : counted(Count, "more product");
}

TreeChanges::TreeChanges(const Summary *Old, const Summary &New)
    : Old(Old), New(New),
      Expressions(matchExpressions(Old ? Old->Expressions
                                       : std::span<const ExpressionSummary>(),
                                   New.Expressions)) {}

bool TreeChanges::grew(const std::string &GaugeName) const {
  std::optional<uint64_t> Before =
      Old ? Old->figure(GaugeName).known() : std::nullopt;
  return Before && New.figure(GaugeName).known() > Before;
}

TreeChanges::Trees TreeChanges::grownMost(const std::string &GaugeName) const {
  const Metric *M = std::ranges::find(Metrics, GaugeName, &Metric::Name);
  auto CostOf = [&](const ExpressionSummary *E) -> uint64_t {
    return !E                   ? 0
           : M != Metrics.end() ? E->Cost.*M->Field
                                : E->Cost.operations();
  };
  auto Growth = [&](const Trees &T) {
    uint64_t Now = CostOf(T.New);
    return std::tuple(Now - std::min(Now, CostOf(T.Old)), Now, !!T.New);
  };
  return Expressions.empty() ? Trees()
                             : std::ranges::max(Expressions, {}, Growth);
}

std::string TreeChanges::causeOf(Trees T) const {
  if (T.New && !T.Old)
    return "the expression is new";
  if (T.New && T.New->Products > T.Old->Products)
    return moreProducts(T.New->Products - T.Old->Products);
  if (const Decision *D =
          T.New ? newRefusal(T.Old->Decisions, T.New->Decisions) : nullptr)
    return asCause(*D);
  if (const Decision *D = newRefusal(Old->Decisions, New.Decisions))
    return asCause(*D);
  if (!T.New || !differs(T))
    return "the cause is not known";
  if (!isSameTree(T.Old->Tree, T.New->Tree))
    return "the expression was " + clipped(T.Old->Tree, MaxTreeInMessage);
  return "the expression is the same, but runs more often, on other sizes or "
         "in other blocks";
}

/// In one expression, so that a gain elsewhere does not hide it; else in the
/// function, since a product may have moved.
std::optional<TreeChanges::Loss>
TreeChanges::findLoss(DecisionKind Kind) const {
  Loss All{Tally().add(Old->Decisions, Kind), Tally().add(New.Decisions, Kind)};
  for (const Trees &T : Expressions) {
    Loss One{Tally().add(T.Old, Kind), Tally().add(T.New, Kind), T};
    if (One.After.isWorseThan(One.Before))
      return One;
    All.Before.add(T.Old, Kind);
    All.After.add(T.New, Kind);
    if (One.After.Declined > One.Before.Declined ||
        (!All.At.New && One.After.others() > One.Before.others()))
      All.At = T;
  }
  if (All.After.isWorseThan(All.Before))
    return All;
  return std::nullopt;
}

std::string TreeChanges::reasonFor(const Loss &L, DecisionKind Kind) const {
  for (const auto *Decisions :
       {L.At.New ? &L.At.New->Decisions : &New.Decisions, &New.Decisions})
    for (const Decision &D : *Decisions)
      if (D.declines(Kind))
        return asCause(D);
  return causeOf(L.At);
}

void TreeChanges::place(Finding &F, Trees At) const {
  F.Where = At.New ? At.New->Where : Location{New.File, New.Line};
  F.Expression = At.New ? At.New->Text : "";
}

Finding TreeChanges::lost(Finding F, const std::string &What, Trees At,
                          std::string Because) const {
  place(F, At);
  F.Limit = *F.Old;
  F.Because = std::move(Because);
  F.Message = What;
  return F;
}

std::optional<Finding> TreeChanges::lostUnit() const {
  if (std::optional<Loss> L = findLoss(DecisionKind::Unit))
    return lost({Breach::Unit, UnitMetric, L->Before.Taken, L->After.Taken},
                "products on the matrix unit", L->At,
                reasonFor(*L, DecisionKind::Unit));
  // With a whole on each side, that says what the function costs now.
  if (New.Declined && !Old->Declined && !(Old->hasWhole() && New.hasWhole()))
    return lost({Breach::Unit, UnitMetric, 1, 0}, "lowered functions", {},
                New.WhyDeclined);
  uint64_t Before = Old->figure("matrix_ops").Value;
  if (Figure Now = New.figure("matrix_ops");
      Before != 0 && Now.known() == 0U && Now.Covers == Scope::WithCallees)
    return lost({Breach::Unit, UnitMetric, Before, 0}, "matrix ops",
                grownMost("compute"),
                "nothing runs on the matrix unit any more");
  return std::nullopt;
}

std::optional<Finding> TreeChanges::lostFusion() const {
  std::optional<Loss> L = findLoss(DecisionKind::Fuse);
  // A product may also leave its tiles for something cheaper.
  if (!L || grew("matrix_ops") ||
      (L->After.Declined <= L->Before.Declined && !grew("bytes_loaded") &&
       !grew("bytes_stored")))
    return std::nullopt;
  return lost({Breach::Fusion, FusionMetric, L->Before.Taken, L->After.Taken},
              "fused products", L->At, reasonFor(*L, DecisionKind::Fuse));
}

std::vector<Finding> TreeChanges::losses() const {
  std::vector<Finding> All;
  for (const std::optional<Finding> &F : {lostUnit(), lostFusion()})
    if (F)
      All.push_back(*F);
  return All;
}

void TreeChanges::blame(Finding &F) const {
  Trees At = grownMost(F.Metric);
  place(F, At);
  if (grew(F.Metric))
    F.Because = causeOf(At);
}

void TreeChanges::illustrate(Finding &F) const {
  // A statement may go on for some lines after the place of its store.
  auto Distance = [&](const Trees &T) {
    return T.New && differs(T) && T.New->Where.File == F.Where.File
               ? std::abs(int64_t{T.New->Where.Line} - F.Where.Line)
               : INT64_MAX;
  };
  auto Nearest = std::ranges::min_element(Expressions, {}, Distance);
  if (Nearest == Expressions.end() || Distance(*Nearest) > 1)
    return;
  F.Expression = Nearest->New->Text;
  if (Distance(*Nearest) == 0)
    F.Where = Nearest->New->Where;
}

std::vector<ChangedExpression> TreeChanges::list() const {
  std::vector<ChangedExpression> Changed;
  const ExpressionSummary None{.Where = {New.File}};
  for (const Trees &T : Expressions) {
    const ExpressionSummary &Before = T.Old ? *T.Old : None;
    const ExpressionSummary &After = T.New ? *T.New : None;
    if (differs(T))
      Changed.push_back(
          {After.Where, Before.Tree, After.Tree, Before.Cost, After.Cost});
  }
  return Changed;
}

} // namespace matlens::report
