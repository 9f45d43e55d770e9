#include "analyzer/count/ProfileFit.h"

#include "analyzer/count/UserCode.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace matlens {
namespace {

constexpr unsigned MaxTries = 40, MaxWitnesses = 4;
constexpr int64_t MaxSize = INT32_MAX, Probe = 3;

/// A loop of the walk beside its profile.
struct Observation {
  /// The walk's iterations over the profile's.
  double Ratio = 0;
  /// For a loop of the function itself, the profile's iterations in one call. A
  /// callee serves other callers too, so only its trips compare.
  double InOneCall = 0;

  bool operator==(const Observation &) const = default;
  bool agrees() const { return std::abs(Ratio - 1) < 1e-9; }
};
/// By context, line, column and where it is inlined. The copies that unrolling
/// makes of an inner loop are one.
using LoopId = std::tuple<size_t, unsigned, unsigned, const DILocation *>;
using Observations = std::map<LoopId, Observation>;

Observations observe(const walk::Trace &Found) {
  Observations All;
  uint64_t Calls = profiledCalls(Found.Contexts[0].Code->Source).value_or(0);
  for (auto [Context, In] : enumerate(Found.Contexts))
    for (const walk::Loop &L : In.Code->Loops) {
      if (!L.Profiled || L.Profiled->Iterations == 0)
        continue;
      auto Entries = double(Found.total(In, L.EntryCounter));
      double Iterations =
          double(Found.total(In, L.Header)) - (L.TestsAtTop ? Entries : 0);
      bool IsOwn =
          Context == 0
              ? !L.Start.getInlinedAt()
              : In.Caller == 0 &&
                    isOutlined(L.Start->getScope()->getSubprogram()->getName());
      Observation &Own = All[{Context, L.Start.getLine(), L.Start.getCol(),
                              L.Start.getInlinedAt()}];
      if (IsOwn && Calls) {
        Own.InOneCall = double(L.Profiled->Iterations) / double(Calls);
        Own.Ratio += Iterations / Own.InOneCall;
      } else if (Entries > 0) {
        Own.Ratio = Iterations / Entries / L.Profiled->trips();
      }
    }
  return All;
}

/// The ratio grows with the size, much as a power of it does.
void solve(int64_t &Size, function_ref<double()> Ratio) {
  int64_t Low = 0, High = MaxSize, Best = Size, Last = 0;
  double LeastError = INFINITY, LastRatio = 0;
  for (unsigned Try = 0; Try < MaxTries && High - Low > 1; ++Try) {
    double Now = Ratio();
    if (std::abs(Now - 1) < LeastError)
      std::tie(Best, LeastError) = std::pair(Size, std::abs(Now - 1));
    if (LeastError < 1e-9)
      break;
    (Now < 1 ? Low : High) = Size;
    double Power =
        LastRatio > 0 && Now > 0
            ? std::log(Now / LastRatio) / std::log(double(Size) / double(Last))
            : 1;
    double Next = Now > 0 && Power > 0.1
                      ? double(Size) * std::pow(Now, -1 / Power)
                  : High == MaxSize ? 2.0 * double(Low)
                                    : double(Low + High) / 2;
    std::tie(Last, LastRatio) = std::pair(Size, Now);
    if (High - Low > 1)
      Size = std::llround(std::clamp(Next, double(Low + 1), double(High - 1)));
  }
  Size = Best;
}

int64_t likeliestValue(int64_t &Size, ArrayRef<LoopId> Witnesses,
                       function_ref<walk::Trace()> Walk) {
  int64_t Assumed = Size, Best = Size;
  std::optional<size_t> MostVotes;
  for (const LoopId &Loop : Witnesses.take_front(MaxWitnesses)) {
    Size = Assumed;
    solve(Size, [&] { return observe(Walk())[Loop].Ratio; });
    Observations All = observe(Walk());
    size_t Votes = count_if(
        Witnesses, [&](const LoopId &Own) { return All[Own].agrees(); });
    if (Votes > MostVotes)
      std::tie(Best, MostVotes) = std::pair(Size, Votes);
    if (Votes == Witnesses.size() && Size != Assumed)
      return Size;
  }
  return Best;
}

} // namespace

std::vector<Fit> fitToProfile(ArrayRef<int64_t *> Sizes,
                              function_ref<walk::Trace()> Walk) {
  std::vector<Fit> Fits(Sizes.size());
  Observations First = observe(Walk());
  std::map<LoopId, std::vector<size_t>> DependsOn;
  for (size_t Id = 0; Id < Sizes.size() && !First.empty(); ++Id) {
    int64_t Assumed = std::exchange(*Sizes[Id], Probe - (*Sizes[Id] == Probe));
    for (const auto &[Loop, Own] : observe(Walk()))
      if (Own.Ratio != First[Loop].Ratio)
        DependsOn[Loop].push_back(Id);
    *Sizes[Id] = Assumed;
  }

  // A size is fitted to a loop that no other open size has a part in: the
  // busiest, unless another gives a value that more of them agree with.
  auto IsOpen = [&](size_t Id) { return Fits[Id] == Fit::None; };
  auto Rank = [&](const auto &Entry) {
    auto Open = count_if(Entry.second, IsOpen);
    return std::tuple(Open == 0, Open, -First[Entry.first].InOneCall);
  };
  std::set<LoopId> Used;
  while (!DependsOn.empty()) {
    const auto &[Loop, Ids] = *std::ranges::min_element(DependsOn, {}, Rank);
    auto Next = find_if(Ids, IsOpen);
    if (Next == Ids.end())
      break;
    for (size_t Other : make_filter_range(Ids, IsOpen))
      if (Other != *Next)
        *Sizes[Other] = 1;
    std::vector<LoopId> Witnesses{Loop};
    for (const auto &[Other, Its] : DependsOn)
      if (Other != Loop && count_if(Its, IsOpen) == 1 &&
          is_contained(Its, *Next))
        Witnesses.push_back(Other);
    *Sizes[*Next] = likeliestValue(*Sizes[*Next], Witnesses, Walk);
    Fits[*Next] = Fit::Exact;
    Used.insert(Loop);
  }

  if (Used.empty())
    return Fits;
  Observations Fitted = observe(Walk());
  for (const auto &[Loop, Own] : Fitted)
    if (!Own.agrees() && (Own.InOneCall > 0 || Used.contains(Loop)))
      for (size_t Id : DependsOn[Loop])
        Fits[Id] = Fit::Mean;
  // A loop that also has another bound, or a larger step, leaves a size open.
  for (auto [Size, How] : zip(Sizes, Fits))
    for (int64_t Step : {-1, 1})
      if (How == Fit::Exact) {
        SaveAndRestore Beside(*Size, *Size + Step);
        if (observe(Walk()) == Fitted)
          How = Fit::Mean;
      }
  return Fits;
}

} // namespace matlens
