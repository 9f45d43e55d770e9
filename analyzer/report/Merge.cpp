#include "analyzer/report/Merge.h"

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
                    L.isDeclined(), L.Total.operations(), L.Total.BytesLoaded,
                    L.Total.BytesStored, L.Nodes.size());
}

void mergeFunction(Function &Into, Function From) {
  if (From.File < Into.File)
    std::swap(Into, From);
  for (Lowering &L : From.Lowerings) {
    auto Same = std::ranges::find_if(Into.Lowerings, [&](const Lowering &Own) {
      return Own.Target == L.Target && Own.Cpu == L.Cpu;
    });
    if (Same == Into.Lowerings.end())
      Into.Lowerings.push_back(std::move(L));
    else if (badness(L) > badness(*Same))
      *Same = std::move(L);
  }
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
  std::map<std::pair<std::string, std::string>, size_t> Known;
  for (Report &Part : Parts) {
    if (All.Matlens.empty()) {
      All.Matlens = Part.Matlens;
      All.Llvm = Part.Llvm;
    }
    mergeSettings(All.MadeWith, std::move(Part.MadeWith));
    std::ranges::move(Part.Inputs, std::back_inserter(All.Inputs));
    std::ranges::move(Part.Failed, std::back_inserter(All.Failed));
    for (Function &F : Part.Functions) {
      // Without debug info, an inline function seems to be in each file.
      auto [Entry, IsNew] = Known.try_emplace(
          {F.Symbol, F.Inline ? "" : F.File}, All.Functions.size());
      if (IsNew)
        All.Functions.push_back(std::move(F));
      else
        mergeFunction(All.Functions[Entry->second], std::move(F));
    }
  }
  removeRepeats(All.Inputs);
  removeRepeats(All.Failed);
  return All;
}

} // namespace matlens::report
