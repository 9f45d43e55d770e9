#include "analyzer/report/gate/Diff.h"

#include "analyzer/report/gate/Match.h"

#include <algorithm>
#include <set>

namespace matlens::report {
namespace {

using Trees = Pair<ExpressionSummary>;

unsigned count(std::span<const Decision> All, DecisionKind Kind, bool Taken) {
  return std::ranges::count_if(All, [&](const Decision &D) {
    return D.Kind == Kind && D.Taken == Taken;
  });
}

/// The decision that only \p New has and that says most: a lost unit, then a
/// lost fusion, then anything else declined, then anything taken.
const Decision *newDecision(std::span<const Decision> Old,
                            std::span<const Decision> New) {
  std::map<std::pair<DecisionKind, bool>, int> Surplus;
  for (const Decision &D : Old)
    --Surplus[{D.Kind, D.Taken}];
  auto Weight = [](const Decision &D) {
    return D.Taken                        ? 0
           : D.Kind == DecisionKind::Unit ? 3
           : D.Kind == DecisionKind::Fuse ? 2
                                          : 1;
  };
  const Decision *Best = nullptr;
  for (const Decision &D : New)
    if (++Surplus[{D.Kind, D.Taken}] > 0 &&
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

class Judge {
public:
  Judge(Pair<Summary> Both, std::span<const Rule> Rules)
      : Old(Both.Old), New(Both.New), Rules(Rules) {
    const Summary &S = New ? *New : *Old;
    Out = {S.key(), S.Name, S.Line};
    if (New)
      Expressions = matchExpressions(Old ? Old->Expressions
                                         : std::span<const ExpressionSummary>(),
                                     New->Expressions);
  }

  Change run() {
    if (Old && New) {
      checkUnit();
      checkFusion();
      listExpressions();
    }
    for (const Gauge &G : gauges()) {
      FigureChange F{G.Name, valueOf(Old, G.Name), valueOf(New, G.Name),
                     isAssumed(Old, G.Name) || isAssumed(New, G.Name)};
      if (F.New)
        checkFigure(F, G);
      if (F.Old || F.New)
        Out.Figures.push_back(std::move(F));
    }
    Out.Is = !Out.Findings.empty()                     ? Trend::Regressed
             : !Old                                    ? Trend::New
             : !New                                    ? Trend::Removed
             : Worse                                   ? Trend::Tolerated
             : Better || Old->Declined > New->Declined ? Trend::Improved
                                                       : Trend::Unchanged;
    return std::move(Out);
  }

private:
  static std::optional<uint64_t> valueOf(const Summary *S,
                                         const std::string &Name) {
    return S ? S->figure(Name).known() : std::nullopt;
  }

  static bool isAssumed(const Summary *S, const std::string &Name) {
    return S && S->figure(Name).Is == Certainty::Assumed;
  }

  bool grew(const std::string &Name) const {
    return valueOf(Old, Name) && valueOf(New, Name) > valueOf(Old, Name);
  }

  void checkFigure(const FigureChange &F, const Gauge &G) {
    Limit L = limitFor(Rules, *New, G);
    bool Watched = F.Old && (G.AlwaysWatched || L.Percent || L.Absolute);
    Worse |= Watched && F.New > F.Old;
    Better |= Watched && F.New < F.Old;
    uint64_t Tolerated = Watched ? L.mostAfter(*F.Old) : MaxCount;
    uint64_t Most = std::min(Tolerated, L.Budget.value_or(MaxCount));
    if (L.Ignore == true || *F.New <= Most)
      return;
    bool ByBudget = L.Budget == Most;
    Trees Blamed = grownMost(G.Name);
    add({ByBudget ? Breach::Budget : Breach::Count, G.Name, F.Old, *F.New,
         Most},
        G.Name, ByBudget ? "budget" : "limit", Blamed,
        grew(G.Name) ? causeOf(Blamed) : "");
  }

  /// Where nothing grew, the costliest.
  Trees grownMost(const std::string &Name) const {
    const Metric *M = std::ranges::find(Metrics, Name, &Metric::Name);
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

  std::string causeOf(Trees T) const {
    if (!Loss.empty() && T.New == LossAt)
      return Loss;
    if (T.Old && T.New)
      if (const Decision *D = newDecision(T.Old->Decisions, T.New->Decisions))
        return asCause(*D);
    if (const Decision *D = newDecision(Old->Decisions, New->Decisions))
      return asCause(*D);
    if (Old->Cpu != New->Cpu)
      return "the CPU is " + New->Cpu + ", and was " + Old->Cpu;
    if (Old->Target != New->Target)
      return "the target is " + New->Target + ", and was " + Old->Target;
    if (!T.New)
      return "";
    if (!T.Old)
      return "the expression is new";
    if (T.Old->Tree != T.New->Tree)
      return "the expression was " + T.Old->Tree;
    return "the expression is the same, but runs more often, on other sizes or "
           "in other blocks";
  }

  struct Lost {
    Tally Before, After;
    Trees At;
  };

  /// In one expression, so that a gain elsewhere does not hide it; else in the
  /// function, since a product may have moved.
  std::optional<Lost> findLoss(DecisionKind Kind) const {
    Lost Whole{Tally().add(Old->Decisions, Kind),
               Tally().add(New->Decisions, Kind)};
    for (const Trees &T : Expressions) {
      Lost One{Tally().add(T.Old, Kind), Tally().add(T.New, Kind), T};
      if (One.After.isWorseThan(One.Before))
        return One;
      Whole.Before.add(T.Old, Kind);
      Whole.After.add(T.New, Kind);
      if (One.After.Declined > One.Before.Declined ||
          (!Whole.At.New && One.After.others() > One.Before.others()))
        Whole.At = T;
    }
    if (Whole.After.isWorseThan(Whole.Before))
      return Whole;
    return std::nullopt;
  }

  std::string reasonFor(const Lost &L, DecisionKind Kind) const {
    for (const auto *Decisions :
         {L.At.New ? &L.At.New->Decisions : &New->Decisions, &New->Decisions})
      for (const Decision &D : *Decisions)
        if (D.declines(Kind))
          return asCause(D);
    return causeOf(L.At);
  }

  void checkUnit() {
    uint64_t Ops = valueOf(Old, "matrix_ops").value_or(0);
    if (std::optional<Lost> L = findLoss(DecisionKind::Unit))
      addLoss({Breach::Unit, UnitMetric, L->Before.Taken, L->After.Taken},
              "products on the matrix unit", L->At,
              reasonFor(*L, DecisionKind::Unit));
    else if (New->Declined && !Old->Declined)
      addLoss({Breach::Unit, UnitMetric, 1, 0}, "lowered functions", {},
              New->WhyDeclined);
    else if (Ops != 0 && valueOf(New, "matrix_ops") == 0U)
      addLoss({Breach::Unit, UnitMetric, Ops, 0}, "matrix ops",
              grownMost("compute"), "nothing runs on the matrix unit any more");
  }

  void checkFusion() {
    std::optional<Lost> L = findLoss(DecisionKind::Fuse);
    // A product may also leave its tiles for something cheaper.
    if (L &&
        (L->After.Declined > L->Before.Declined || grew("bytes_loaded") ||
         grew("bytes_stored")) &&
        valueOf(New, "matrix_ops") <= valueOf(Old, "matrix_ops"))
      addLoss({Breach::Fusion, FusionMetric, L->Before.Taken, L->After.Taken},
              "fused products", L->At, reasonFor(*L, DecisionKind::Fuse));
  }

  void addLoss(Finding F, const std::string &What, Trees At,
               const std::string &Cause) {
    Worse = true;
    if (Loss.empty())
      std::tie(Loss, LossAt) = std::pair(Cause, At.New);
    F.Limit = *F.Old;
    if (limitFor(Rules, *New, {F.Metric, true}).Ignore != true)
      add(std::move(F), What, "", At, Cause);
  }

  void add(Finding F, const std::string &What, const std::string &LimitName,
           Trees At, const std::string &Cause) {
    F.Where = At.New ? At.New->Where : Location{New->File, New->Line};
    F.Expression = At.New ? At.New->Text : "";
    F.Because = Cause;
    F.Message = What + " " + (F.Old ? std::to_string(*F.Old) + " → " : "") +
                std::to_string(F.New) + (Cause.empty() ? "" : ": " + Cause);
    if (!LimitName.empty())
      F.Message += " (" + LimitName + " " + std::to_string(F.Limit) + ")";
    Out.Findings.push_back(std::move(F));
  }

  void listExpressions() {
    const ExpressionSummary None{.Where = {New->File}};
    for (const Trees &T : Expressions) {
      const ExpressionSummary &Before = T.Old ? *T.Old : None;
      const ExpressionSummary &After = T.New ? *T.New : None;
      if (Before.Cost != After.Cost || Before.Tree != After.Tree)
        Out.Expressions.push_back(
            {After.Where, Before.Tree, After.Tree, Before.Cost, After.Cost});
    }
  }

  const Summary *Old, *New;
  std::span<const Rule> Rules;
  std::vector<Trees> Expressions;
  /// A lost fusion or unit also explains the counts of its expression.
  std::string Loss;
  const ExpressionSummary *LossAt = nullptr;
  bool Worse = false, Better = false;
  Change Out;
};

std::vector<std::string> warningsFor(std::span<const Pair<Summary>> Pairs,
                                     std::span<const Rule> Rules) {
  std::set<std::string> Warnings;
  for (auto [Old, New] : Pairs) {
    if (!Old || !New)
      continue;
    if (Old->Cpu != New->Cpu && !Old->Cpu.empty() && !New->Cpu.empty())
      Warnings.insert("the old counts are for the CPU " + Old->Cpu +
                      ", the new ones for " + New->Cpu);
    if (Old->Target != New->Target)
      Warnings.insert("the old counts are for target " + Old->Target +
                      ", the new ones for " + New->Target);
    if (!Old->Declined && !New->Declined &&
        Old->Figures.contains("spills") != New->Figures.contains("spills"))
      Warnings.insert("only one side has estimates, so those do not compare");
    if (!Old->Declined && !New->Declined &&
        Old->Figures.contains("macs") != New->Figures.contains("macs"))
      Warnings.insert("one side comes from the remarks of LLVM's own pass, "
                      "which counts by other rules");
  }
  for (const Rule &R : Rules)
    if (!R.Function.empty() && std::ranges::none_of(Pairs, [&](auto P) {
          return R.covers(P.New ? *P.New : *P.Old);
        }))
      Warnings.insert("the limit for '" + R.Function +
                      "' matches no function and no metric");
  if (!Pairs.empty() &&
      std::ranges::none_of(Pairs, [](auto P) { return P.Old && P.New; }))
    Warnings.insert("the two sides have no function in common");
  return {Warnings.begin(), Warnings.end()};
}

} // namespace

Diff diff(std::span<const Summary> Old, const Report &New,
          std::span<const Rule> Rules) {
  std::vector<Summary> Now = summarize(New);
  std::vector<Pair<Summary>> Pairs = matchFunctions(Old, Now);
  Diff D{.Matlens = New.Matlens,
         .Llvm = New.Llvm,
         .Result = New.Failed.empty() ? Outcome::Pass : Outcome::Incomplete,
         .Failed = New.Failed,
         .Warnings = warningsFor(Pairs, Rules)};
  std::multimap<Trend, Change> ByTrend;
  std::set<std::string> Unread(New.Failed.begin(), New.Failed.end());
  for (Pair<Summary> Both : Pairs)
    if (Both.New || !Unread.contains(Both.Old->File)) {
      Change C = Judge(Both, Rules).run();
      ByTrend.emplace(C.Is, std::move(C));
    }
  if (ByTrend.contains(Trend::Regressed))
    D.Result = Outcome::Fail;
  for (auto &Entry : ByTrend)
    D.Changes.push_back(std::move(Entry.second));
  return D;
}

} // namespace matlens::report
