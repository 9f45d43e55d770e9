#include "analyzer/report/gate/Doubts.h"

#include "analyzer/support/Names.h"

namespace matlens::report {
namespace {

using Assumptions = std::vector<Assumption>;

Assumptions select(const Summary &S, const auto &IsWanted) {
  Assumptions Some;
  std::ranges::copy_if(S.Assumed, std::back_inserter(Some), IsWanted);
  return Some;
}

bool isGuess(const Assumption &A) { return !A.leavesOutWork(); }

/// The lines that call a function of this name.
std::vector<Location> sitesOf(const std::string &Callee, const Summary &S) {
  std::vector<Location> Sites;
  std::string Name = withoutScopes(Callee);
  for (const Frame &F : S.Frames)
    for (const Row &R : F.Rows)
      Sites.insert(Sites.end(), std::ranges::count(R.Calls, Name),
                   {F.File, R.Line});
  return Sites;
}

/// The lines that an assumption is about, the innermost first.
std::vector<Location> placesOf(const Assumption &A, const Summary &S) {
  if (A.leavesOutWork() && !A.Name.empty())
    return sitesOf(A.Name, S);
  std::vector<Location> Places(A.Inside.rbegin(), A.Inside.rend());
  if (A.Line)
    Places.push_back({S.File, A.Line});
  return Places;
}

/// Names the one of \p Suspects that lies on an edited line. If none does, the
/// first edit is the likeliest to have led to it.
void blame(Finding &F, const Assumptions &Suspects, const Summary &New,
           std::span<const Cause> Causes) {
  for (const Assumption &A : Suspects)
    for (const Location &Where : placesOf(A, New))
      if (auto Same = std::ranges::find(Causes, Where, &Cause::Where);
          Same != Causes.end() && Same->IsEdit) {
        F.Where = Where;
        F.Because += A.sentence();
        return;
      }
  std::vector<Location> Places = placesOf(Suspects[0], New);
  F.Where = !Causes.empty() && Causes[0].IsEdit ? Causes[0].Where
            : Places.empty()                    ? Location{New.File, New.Line}
                                                : Places[0];
  F.Because += Suspects[0].sentence();
}

std::optional<Doubt> findGuess(const Summary &Old, const Summary &New,
                               std::span<const Cause> Causes) {
  auto IsOpen = std::mem_fn(&Assumption::leavesSizeOpen);
  Assumptions Before = select(Old, IsOpen), Now = select(New, IsOpen);
  // Beside a guess that it had already, only one more open size counts.
  bool OpensSize = Now.size() > Before.size();
  if (!OpensSize) {
    if (!select(Old, isGuess).empty())
      return std::nullopt;
    Now = select(New, isGuess);
  }
  if (Now.empty())
    return std::nullopt;
  Doubt F{{Breach::Assumed, AssumedMetric, Before.size(), Now.size(),
           Before.size()},
          OpensSize};
  F.Message = "assumptions";
  F.Because = "the count rests on a new assumption: ";
  for (const Assumption &A : Before)
    if (auto Same = std::ranges::find(Now, A.Name, &Assumption::Name);
        Same != Now.end() && !A.Name.empty())
      Now.erase(Same);
  blame(F, Now, New, Causes);
  return F;
}

std::optional<Doubt> findOmission(const Summary &Old, const Summary &New,
                                  std::span<const Cause> Causes) {
  auto IsOmitted = std::mem_fn(&Assumption::leavesOutWork);
  auto CallsByName = [&](const Summary &S) {
    std::map<std::string, size_t> Calls;
    for (const Assumption &A : select(S, IsOmitted))
      Calls[withoutTypes(A.Name)] +=
          std::max<size_t>(sitesOf(A.Name, S).size(), 1);
    return Calls;
  };
  std::map<std::string, size_t> Before = CallsByName(Old),
                                Now = CallsByName(New);
  Assumptions Added = select(New, [&](const Assumption &A) {
    return IsOmitted(A) &&
           Now[withoutTypes(A.Name)] > Before[withoutTypes(A.Name)];
  });
  if (Added.empty())
    return std::nullopt;
  Doubt F{{Breach::NotCounted, NotCountedMetric, 0}};
  for (const auto &[Name, Count] : Now)
    if (Count > Before[Name]) {
      *F.Old += Before[Name];
      F.New += Count;
    }
  F.Limit = *F.Old;
  F.Message = "calls that are not counted";
  blame(F, Added, New, Causes);
  return F;
}

} // namespace

std::vector<Doubt> findNewDoubts(const Summary &Old, const Summary &New,
                                 std::span<const Cause> Causes) {
  std::vector<Doubt> All;
  if (Old.hasWhole() && New.hasWhole()) {
    for (const std::optional<Doubt> &F :
         {findOmission(Old, New, Causes), findGuess(Old, New, Causes)})
      if (F)
        All.push_back(*F);
  } else if (New.hasWhole() && !New.Declined && Old.figure("loads").known() &&
             !New.figure("loads").known()) {
    All.push_back(
        {{Breach::NotCounted,
          NotCountedMetric,
          0,
          1,
          0,
          {New.File, New.Line},
          "",
          "the engine no longer finds matrix operations here, and the "
          "old side has no other figures",
          "functions that are not counted"}});
  }
  return All;
}

bool areKnownAlike(const Summary &Old, const Summary &New) {
  auto Guesses = [](const Summary &S) {
    std::multiset<std::pair<Assumption::Kind, int64_t>> All;
    for (const Assumption &A : S.Assumed)
      if (A.leavesSizeOpen() || !All.contains({A.Is, A.Amount}))
        All.emplace(A.Is, A.Amount);
    return All;
  };
  if (Guesses(Old) != Guesses(New) ||
      !std::ranges::all_of(New.Assumed, isGuess))
    return false;
  // Without a whole, work that leaves the engine's sight leaves the figures.
  return Old.hasWhole() || !New.hasWhole() ||
         (New.figure("macs").Value >= Old.figure("macs").Value &&
          New.figure("macs").Covers == Scope::WithCallees);
}

} // namespace matlens::report
