#include "analyzer/report/gate/Diff.h"

#include "analyzer/report/gate/Judge.h"
#include "analyzer/support/Strings.h"

#include <algorithm>

namespace matlens::report {
namespace {

using Pairs = std::span<const Pair<Summary>>;

constexpr size_t MaxNames = 5;

std::string someOf(std::vector<std::string> Names) {
  if (size_t All = Names.size(); All > MaxNames) {
    Names.resize(MaxNames);
    Names.push_back("and " + withSeparators(All - MaxNames) + " more");
  }
  return joined(Names);
}

std::set<std::string> warningsFor(Pairs All) {
  std::set<std::string> Warnings;
  for (auto [Old, New] : All) {
    if (!Old || !New)
      continue;
    if (Old->Cpu != New->Cpu && !Old->Cpu.empty() && !New->Cpu.empty())
      Warnings.insert("the old counts are for the CPU " + Old->Cpu +
                      ", the new ones for " + New->Cpu);
    if (Old->Target != New->Target)
      Warnings.insert("the old counts are for target " + Old->Target +
                      ", the new ones for " + New->Target);
    if (Old->hasWhole() && !New->hasWhole())
      Warnings.insert("only the old side has a whole, so only the matrix "
                      "operations compare");
    if (!Old->figure("loads").known() || !New->figure("loads").known())
      continue;
    if (Old->Figures.contains("spills") != New->Figures.contains("spills"))
      Warnings.insert("only one side has estimates, so those do not compare");
    if (Old->Figures.contains("macs") != New->Figures.contains("macs"))
      Warnings.insert("one side comes from the remarks of LLVM's own pass, "
                      "which counts by other rules");
  }
  return Warnings;
}

bool measures(const Summary &S, const Rule &R) {
  return R.covers(S) && (R.Metric.empty() ||
                         std::ranges::any_of(gauges(), [&](const Gauge &G) {
                           return R.names(G) && S.figure(G.Name).known();
                         }));
}

void checkRules(std::span<const Summary> Now, const Terms &Agreed, Diff &D) {
  for (const Rule &R : Agreed.Rules) {
    auto Any = [&](const auto &Holds) {
      return std::ranges::any_of(Now, Holds) ||
             std::ranges::any_of(Agreed.Elsewhere, Holds);
    };
    bool Matches = Any([&](const Summary &S) { return R.covers(S); });
    std::string Limit = "the limit for '" + R.spell() + "' ";
    if (!R.hasNumber() && !R.Function.empty() && !Matches)
      D.Warnings.push_back(Limit + "matches no function and no metric");
    else if (R.hasNumber() && !Matches)
      D.Errors.push_back(Limit + "matches no function" +
                         (R.Target.empty() ? "" : " under that target"));
    else if (R.hasNumber() &&
             !Any([&](const Summary &S) { return measures(S, R); }))
      D.Errors.push_back(Limit + "holds nothing, since no function that it "
                                 "matches has that figure");
  }
}

void failStrictly(Change &C, const Summary &S, std::span<const Rule> Rules) {
  if (limitFor(Rules, S, {}).Ignore == true)
    return;
  std::string Why = C.Is == Trend::Removed ? "the function is gone"
                    : C.Is == Trend::Unread
                        ? "its file was not read"
                        : "the function is not in the baseline";
  bool IsNew = C.Is == Trend::New;
  C.Findings.push_back({Breach::Strict,
                        "functions",
                        !IsNew,
                        IsNew,
                        !IsNew,
                        {C.File, C.Line},
                        "",
                        Why,
                        Why + " (--strict)"});
}

/// A line that makes several functions worse has its finding in one of them:
/// in the one that it belongs to, or else in the first.
void shareFindings(std::vector<Change> &Changes) {
  using Origin = std::tuple<Location, std::string, LoweringKey>;
  auto OriginOf = [](const Change &C, const Finding &F) {
    return Origin{{F.Where.File, F.Where.Line}, C.Build, {C.Target, C.Cpu}};
  };
  auto CanBeShared = [](const Finding &F) {
    return F.Where.Line && F.Broken != Breach::Budget &&
           F.Broken != Breach::Strict;
  };
  std::map<Origin, std::pair<Change *, Finding *>> Owners;
  for (Change &C : Changes)
    for (Finding &F : C.Findings) {
      auto Nearness = [&](const Change &Own) {
        return Own.File == F.Where.File && Own.Line <= F.Where.Line ? Own.Line
                                                                    : 0;
      };
      if (!CanBeShared(F))
        continue;
      auto &Owner = Owners[OriginOf(C, F)];
      if (!Owner.first || Nearness(C) > Nearness(*Owner.first))
        Owner = {&C, &F};
    }
  auto IsShared = [&](const Change &C, const Finding &F) {
    return CanBeShared(F) && Owners[OriginOf(C, F)].first != &C;
  };
  for (Change &C : Changes)
    for (const Finding &F : C.Findings)
      if (IsShared(C, F)) {
        Finding &Kept = *Owners[OriginOf(C, F)].second;
        Kept.OtherFunctions.push_back(C.title());
        C.SharedFindings.push_back(Kept.Where);
      }
  for (Change &C : Changes) {
    std::erase_if(C.Findings, std::bind_front(IsShared, std::cref(C)));
    for (Finding &F : C.Findings)
      if (!F.OtherFunctions.empty())
        F.Message += "; also in " + someOf(F.OtherFunctions);
  }
}

uint64_t growthOf(Pair<Summary> Both) {
  uint64_t Now = Both.New->operations();
  return Now - std::min(Now, Both.Old ? Both.Old->operations() : 0);
}

} // namespace

Diff diff(std::span<const Summary> Old, const Report &New,
          const Terms &Agreed) {
  std::vector<Summary> Now = summarize(New);
  std::vector<Pair<Summary>> All = matchFunctions(Old, Now);
  Diff D{.Matlens = New.Matlens, .Llvm = New.Llvm, .Failed = New.Failed};
  std::ranges::copy(warningsFor(All), std::back_inserter(D.Warnings));
  if (New.Failed.empty()) {
    checkRules(Now, Agreed, D);
    if (std::ranges::none_of(All, [](auto P) { return P.Old && P.New; }))
      D.Errors.emplace_back("the two sides have no function in common");
  }

  std::multimap<std::pair<Trend, uint64_t>, Change> InOrder;
  std::set<std::string> Failed(New.Failed.begin(), New.Failed.end()), Unread;
  for (Pair<Summary> Both : All) {
    if (!Both.New && Failed.contains(Both.Old->File))
      continue;
    Change C = judge(Both, Agreed.Rules);
    if (!Both.New && Agreed.Unread.contains(C.key())) {
      C.Is = Trend::Unread;
      Unread.insert(C.File);
      if (!Agreed.IsStrict)
        continue;
    }
    if (Agreed.IsStrict && C.Is >= Trend::New && C.Is <= Trend::Unread)
      failStrictly(C, Both.New ? *Both.New : *Both.Old, Agreed.Rules);
    InOrder.emplace(std::pair(C.Is, C.Is == Trend::Regressed
                                        ? MaxCount - growthOf(Both)
                                        : 0),
                    std::move(C));
  }
  for (auto &Entry : InOrder)
    D.Changes.push_back(std::move(Entry.second));
  shareFindings(D.Changes);
  if (!Unread.empty() && !Agreed.IsStrict)
    D.Warnings.push_back("the baseline has functions in files that were not "
                         "read: " +
                         someOf({Unread.begin(), Unread.end()}));
  D.Result = std::ranges::any_of(D.Changes, &Change::fails) ? Outcome::Fail
             : D.Failed.empty() && D.Errors.empty() ? Outcome::Pass
                                                    : Outcome::Incomplete;
  return D;
}

} // namespace matlens::report
