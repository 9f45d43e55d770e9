#include "analyzer/report/Merge.h"

#include "analyzer/report/Figures.h"

#include <algorithm>
#include <set>

namespace matlens::report {
namespace {

using Strings = std::vector<std::string>;

void mergeSettings(Settings &Into, Settings From) {
  if (Into.empty() || From.empty()) {
    Into.merge(From);
    return;
  }
  Strings &Targets = Into[TargetSetting];
  for (const std::string &Target : From[TargetSetting])
    if (std::ranges::find(Targets, Target) == Targets.end())
      Targets.push_back(Target);
  for (const auto &Setting : From)
    Into.try_emplace(Setting.first);
  for (auto &[Name, Values] : Into)
    if (Name != TargetSetting && Values != From[Name])
      Values = {MixedSetting};
}

/// A wrong value must not hide behind another copy of the function.
auto badness(const Lowering &L) {
  return std::tuple(L.Verified && L.Verified->Result == Verdict::Wrong,
                    L.isDeclined(), L.Total.operations(),
                    L.AllWork ? L.AllWork->Total.operations() : 0,
                    L.Total.BytesLoaded, L.Total.BytesStored, L.Nodes.size());
}

void mergeFunction(Function &Into, Function From) {
  if (From.File < Into.File)
    std::swap(Into, From);
  for (Lowering &L : From.Lowerings) {
    auto Same = std::ranges::find(Into.Lowerings, L.key(), &Lowering::key);
    if (Same == Into.Lowerings.end())
      Into.Lowerings.push_back(std::move(L));
    else if (badness(L) > badness(*Same))
      *Same = std::move(L);
  }
}

/// Without debug info, an inline function seems to be in each file.
FunctionKey identityOf(const Function &F) {
  return {F.Inline ? "" : F.File, F.Symbol, F.Build};
}

bool haveSameResults(const Function &A, const Function &B) {
  return std::ranges::equal(
      A.Lowerings, B.Lowerings, [](const Lowering &X, const Lowering &Y) {
        return X.key() == Y.key() && badness(X) == badness(Y) &&
               figuresOf(X) == figuresOf(Y);
      });
}

/// Many projects compile each file twice, for a static and a shared library.
void joinBuildsThatAgree(std::vector<Function> &All) {
  std::map<FunctionKey, std::vector<Function *>> Builds;
  for (Function &F : All) {
    FunctionKey Key = identityOf(F);
    Key.Build.clear();
    Builds[Key].push_back(&F);
  }
  for (auto &[Key, Same] : Builds) {
    Function &First = *Same.front();
    std::span Others = std::span(Same).subspan(1);
    if (Others.empty() || !std::ranges::all_of(Others, [&](const Function *F) {
          return haveSameResults(First, *F);
        }))
      continue;
    First.Build = AllBuilds;
    for (Function *F : Others)
      F->Lowerings.clear();
  }
  std::erase_if(All, [](const Function &F) { return F.Lowerings.empty(); });
}

void removeRepeats(Strings &Names) {
  std::set<std::string> Seen;
  std::erase_if(Names, [&](const std::string &Name) {
    return !Seen.insert(Name).second;
  });
}

} // namespace

Report merge(std::vector<Report> Parts) {
  Report All;
  std::map<FunctionKey, size_t> Known;
  for (Report &Part : Parts) {
    if (All.Matlens.empty()) {
      All.Matlens = Part.Matlens;
      All.Llvm = Part.Llvm;
    }
    if (Parts.size() == 1)
      All.Changes = Part.Changes;
    mergeSettings(All.MadeWith, std::move(Part.MadeWith));
    std::ranges::move(Part.Inputs, std::back_inserter(All.Inputs));
    std::ranges::move(Part.Failed, std::back_inserter(All.Failed));
    for (Function &F : Part.Functions) {
      auto [Entry, IsNew] =
          Known.try_emplace(identityOf(F), All.Functions.size());
      if (IsNew)
        All.Functions.push_back(std::move(F));
      else
        mergeFunction(All.Functions[Entry->second], std::move(F));
    }
  }
  joinBuildsThatAgree(All.Functions);
  removeRepeats(All.Inputs);
  removeRepeats(All.Failed);
  return All;
}

} // namespace matlens::report
