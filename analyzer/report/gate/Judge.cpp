#include "analyzer/report/gate/Judge.h"

#include "analyzer/report/gate/Doubts.h"
#include "analyzer/report/gate/TreeChanges.h"
#include "analyzer/support/Strings.h"

namespace matlens::report {
namespace {

bool hasGrown(const Finding &F) { return F.Old && F.New > *F.Old; }

/// Of the figures that are past their limits, the first leads a finding: a
/// budget, else arithmetic, else the operations that grew most.
auto rankOf(const Finding &F) {
  auto IsOneOf = [&](std::initializer_list<std::string_view> Names) {
    return std::ranges::any_of(
        Names, [&](std::string_view Name) { return F.Metric.ends_with(Name); });
  };
  return std::tuple(F.Broken != Breach::Budget,
                    !IsOneOf({"flops", "int_ops", "macs"}),
                    !IsOneOf({"loads", "stores", "compute", "shuffles"}),
                    MaxCount - (hasGrown(F) ? F.New - *F.Old : 0));
}

bool isAddedBy(const Finding &Excess, const Cause &C) {
  for (const WorkMetric &M : WorkMetrics)
    if (Excess.Metric == M.gauge() || Excess.Metric == M.Name)
      return C.After.*M.Field > C.Before.*M.Field;
  return C.growth() != 0;
}

/// The first, which names the others.
Finding lead(std::span<const Finding> Excesses) {
  Finding Out = Excesses[0];
  Out.Message = Out.Metric;
  for (const Finding &Other : Excesses.subspan(1))
    Out.OtherMetrics.push_back(Other.Metric);
  return Out;
}

/// Until then, a message has only what its figures count.
void completeMessage(Finding &F) {
  F.Message += " " + (F.Old ? std::to_string(*F.Old) + " → " : "") +
               std::to_string(F.New) +
               (F.Because.empty() ? "" : ": " + F.Because);
  if (F.Broken == Breach::Count || F.Broken == Breach::Budget)
    F.Message += (F.Broken == Breach::Count ? " (limit " : " (budget ") +
                 std::to_string(F.Limit) + ")";
}

class Judge {
public:
  Judge(const Summary *Old, const Summary &New, std::span<const Rule> Rules)
      : Old(Old), New(New), Rules(Rules), Trees(Old, New),
        ByWhole(Old && Old->hasWhole() && New.hasWhole()),
        IsSameCode(ByWhole && !New.Hash.empty() && Old->Hash == New.Hash &&
                   Old->Cpu == New.Cpu && Old->Sizes == New.Sizes) {}

  void run(Change &Out) {
    for (const FigureChange &F : Out.Figures)
      if (F.New)
        checkFigure(F, *findGauge(F.Metric));
    if (Old && !IsSameCode) {
      Out.Expressions = Trees.list();
      findFaults();
    }
    std::vector<Finding> Standing = excesses(/*Grown=*/false);
    if (!Standing.empty()) {
      Finding F = lead(Standing);
      Trees.blame(F);
      F.Because.clear();
      Ranked.emplace(0, std::move(F));
    }
    for (auto &[Growth, F] : Ranked) {
      completeMessage(F);
      Out.Findings.push_back(std::move(F));
    }
    Out.Is = trend();
  }

private:
  Trend trend() const {
    if (!Ranked.empty())
      return Trend::Regressed;
    if (!Old)
      return Trend::New;
    if (IsSameCode)
      return HasMoved ? Trend::Recounted : Trend::Unchanged;
    if (IsWorse)
      return Trend::Tolerated;
    if (!IsBetter && (ByWhole || !Old->Declined || New.Declined))
      return Trend::Unchanged;
    return areKnownAlike(*Old, New) ? Trend::Improved : Trend::Unsure;
  }

  void checkFigure(const FigureChange &F, const Gauge &G) {
    Limit L = limitFor(Rules, New, G);
    bool IsOverruled = ByWhole && G.Part == Gauge::OfCounts && G.AlwaysWatched;
    bool IsWatched =
        F.Old && !IsOverruled && (G.AlwaysWatched || L.Percent || L.Absolute);
    HasMoved |= IsWatched && F.New != F.Old;
    IsWatched &= !IsSameCode;
    IsWorse |= IsWatched && F.New > F.Old;
    IsBetter |= IsWatched && F.New < F.Old;
    uint64_t Tolerated = IsWatched ? L.mostAfter(*F.Old) : MaxCount;
    uint64_t Most = std::min(Tolerated, L.Budget.value_or(MaxCount));
    if (L.Ignore == true || *F.New <= Most)
      return;
    Finding Excess{L.Budget == Most ? Breach::Budget : Breach::Count, G.Name,
                   F.Old, *F.New, Most};
    Excesses.emplace(rankOf(Excess), Excess);
  }

  /// The figures past their limits that an edit has raised, or the others.
  std::vector<Finding> excesses(bool Grown) const {
    std::vector<Finding> Some;
    for (const auto &[Rank, F] : Excesses)
      if ((hasGrown(F) && !IsSameCode) == Grown)
        Some.push_back(F);
    return Some;
  }

  /// Where several faults have one cause, the first to be added speaks for all.
  void findFaults() {
    Causes = findCauses(*Old, New);
    std::vector<Finding> Secondary;
    for (Finding &F : Trees.losses()) {
      const Cause *Behind = editBehind(F);
      if (Behind && Behind->Where.Line != F.Where.Line)
        F.Where = Behind->Where;
      if (Behind && Behind->addsArithmetic())
        Secondary.push_back(std::move(F));
      else
        addLoss(std::move(F));
    }
    for (const Doubt &D : findNewDoubts(*Old, New, Causes))
      if (D.HidesWork)
        addLoss(D, MaxCount);
      else
        Secondary.push_back(D);
    explain(excesses(/*Grown=*/true));
    for (Finding &F : Secondary)
      addLoss(std::move(F));
    for (const Cause &C : Causes)
      if (C.LosesRestrict && New.OverlapTests > Old->OverlapTests)
        addLoss({Breach::Restrict, RestrictMetric, Old->OverlapTests,
                 New.OverlapTests, Old->OverlapTests, C.Where, "", C.Text,
                 "tests for overlap"});
  }

  /// The edit on the line of a loss, or else the one that costs most without
  /// adding arithmetic.
  const Cause *editBehind(const Finding &Loss) const {
    auto Likeliest = std::ranges::max_element(Causes, {}, [&](const Cause &C) {
      return std::tuple(C.IsEdit, C.Where.Line == Loss.Where.Line,
                        !C.addsArithmetic(), C.growth());
    });
    return Likeliest != Causes.end() && Likeliest->IsEdit ? &*Likeliest
                                                          : nullptr;
  }

  void explain(const std::vector<Finding> &Grown) {
    if (Grown.empty())
      return;
    if (Causes.empty()) {
      Finding F = lead(Grown);
      Trees.blame(F);
      if (std::string Other = describeOtherSettings(*Old, New); !Other.empty())
        F.Because = Other;
      return add(std::move(F));
    }
    const Cause *Largest =
        &*std::ranges::max_element(Causes, {}, &Cause::growth);
    for (const Cause &C : Causes) {
      std::vector<Finding> Own;
      for (const Finding &F : Grown)
        if (isAddedBy(F, C) ||
            (&C == Largest &&
             std::ranges::none_of(Causes, std::bind_front(isAddedBy, F))))
          Own.push_back(F);
      if (Own.empty())
        continue;
      Finding F = lead(Own);
      std::tie(F.Where, F.Because) = std::tie(C.Where, C.Text);
      Trees.illustrate(F);
      add(std::move(F));
    }
  }

  void addLoss(Finding F, uint64_t LeastRank = 0) {
    IsWorse = true;
    if (limitFor(Rules, New, {F.Metric, true}).Ignore != true)
      add(std::move(F), LeastRank);
  }

  void add(Finding F, uint64_t LeastRank = 0) {
    Location Origin{F.Where.File, F.Where.Line};
    auto Behind = std::ranges::max_element(Causes, {}, [&](const Cause &C) {
      return std::pair(C.covers(Origin), C.growth());
    });
    if (Behind != Causes.end() && Behind->covers(Origin)) {
      Origin = Behind->Where;
      LeastRank = std::max(LeastRank, Behind->growth());
    }
    Finding *&First = ByOrigin[Origin];
    if (!First || F.Broken == Breach::Budget) {
      First = &Ranked.emplace(LeastRank, std::move(F))->second;
      return;
    }
    if (F.Broken != Breach::Count && F.Broken != Breach::Restrict)
      First->Because += "; " + F.Because;
    First->OtherMetrics.push_back(F.Metric);
    std::ranges::move(F.OtherMetrics, std::back_inserter(First->OtherMetrics));
  }

  const Summary *Old, &New;
  std::span<const Rule> Rules;
  TreeChanges Trees;
  /// The whole decides, and the counts of the engine only explain.
  bool ByWhole;
  bool IsSameCode;
  bool HasMoved = false, IsWorse = false, IsBetter = false;
  std::multimap<decltype(rankOf({})), Finding> Excesses;
  std::vector<Cause> Causes;
  std::multimap<uint64_t, Finding, std::greater<>> Ranked;
  std::map<Location, Finding *> ByOrigin;
};

} // namespace

Change judge(Pair<Summary> Both, std::span<const Rule> Rules) {
  const Summary &S = Both.New ? *Both.New : *Both.Old;
  Change Out{S.key(), S.Name, S.Line, Trend::Removed};
  for (const Gauge &G : gauges()) {
    Figure Old = Both.Old ? Both.Old->figure(G.Name) : Figure();
    Figure New = Both.New ? Both.New->figure(G.Name) : Figure();
    if (Old.known() || New.known())
      Out.Figures.push_back(
          {G.Name, Old.known(), New.known(),
           Old.Is == Certainty::Assumed || New.Is == Certainty::Assumed});
  }
  if (Both.New)
    Judge(Both.Old, *Both.New, Rules).run(Out);
  return Out;
}

} // namespace matlens::report
