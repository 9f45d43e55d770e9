#include "analyzer/count/Scenario.h"

#include "analyzer/count/CallTree.h"
#include "analyzer/count/ProfileFit.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace matlens::walk;
using matlens::report::Assumption;

namespace matlens {
namespace {

using Kind = Assumption::Kind;

/// Each is tried until one stays within its budget.
constexpr Detail ForCounts[] = {{Forever, 4'000'000}, {256, 1'500'000},
                                {32, 1'000'000},      {8, 1'000'000},
                                {2, 1'000'000},       {0, 1'000'000}};
constexpr Detail ForChoosing[] = {{80, 200'000, true},
                                  {4, 300'000, true},
                                  {1, 500'000, true},
                                  {0, 500'000, true}};

/// After so many steps or rounds, inputs that are still open stay so.
constexpr uint64_t StepsForFlags = 1'000'000;
constexpr unsigned MaxRounds = 24;
constexpr size_t MaxValuesOfFlag = 12;
/// For a bound that is also taken from another, as a filter's length is.
constexpr int64_t InnerBound = 8;

class Chooser {
public:
  Chooser(const Function &F, CodeBase &Code, const Choices &Known,
          Viewpoint From, ArrayRef<Detail> Ladder, unsigned Walks = 1)
      : Walk(F, Code, Known, From), Given(Known.Given), Ladder(Ladder),
        Walks(Walks) {}

  /// Walks until it has no more wishes that can be granted.
  Trace run(bool ChoosesAll) {
    Trace Found = walk();
    for (unsigned Round = 0; Round < MaxRounds; ++Round) {
      gather(Found);
      if (!grantSizes(/*Named=*/true) &&
          !(ChoosesAll &&
            (fitSizes(Found) || grantStrides(Found) || grantFlags(Found))) &&
          !grantSizes(/*Named=*/false))
        break;
      Found = walk();
    }
    // Each version of the code names the calls that it makes.
    if (ChoosesAll)
      erase_if(Found.Doubts, [](const Doubt &D) { return D.Is >= Kind::Call; });
    Found.Doubts.insert(Found.Doubts.begin(), Made.begin(), Made.end());
    return Found;
  }

  const std::deque<Input> &inputs() { return Walk.inputs().inputs(); }

  GivenSizes Profiled;

private:
  Trace walk() { return walk(Ladder); }

  Trace walk(ArrayRef<Detail> &Rungs) {
    for (;; Rungs = Rungs.drop_front()) {
      Detail Next = Rungs.front();
      Next.Budget /= Walks;
      if (std::optional<Trace> Found = Walk.run(Next))
        return std::move(*Found);
    }
  }

  Input &input(InputId Id) { return Walk.inputs().input(Id); }

  void gather(const Trace &Found) {
    Open.clear();
    for (const Wish &Own : Found.Wishes)
      if (!input(Own.For).Chosen &&
          (input(Own.For).As.Is == Format::Pointer
               ? Own.Suits.As == Role::Range || Own.Suits.As == Role::Flag
               : input(Own.For).As.Is == Format::Integer ||
                     Own.Suits.As == Role::Flag))
        Open[Own.For].push_back(Own);
    for (auto &[Id, Wishes] : Open)
      std::iter_swap(Wishes.begin(),
                     std::ranges::min_element(Wishes, {}, [](const Wish &W) {
                       return std::pair(W.Suits.As, W.Suits.As == Role::Bound
                                                        ? W.Suits.Value
                                                        : 0);
                     }));
  }

  void choose(const Wish &Granted, Choice Value) {
    constexpr std::array Kinds = {Kind::Parameter, Kind::Range, Kind::Offsets,
                                  Kind::Step,      Kind::Start, Kind::Stride,
                                  Kind::Flag};
    Input &Own = input(Granted.For);
    Kind Is = Kinds[size_t(Value.As)];
    if (Is == Kind::Flag && Own.As.Is == Format::Pointer)
      Is = Kind::Pointer;
    // Of a container, that is easier to know than what it calls its end.
    if (size_t Dot = Own.Name.rfind('.');
        Is == Kind::Range && Dot != Own.Name.npos)
      Own.Name.replace(Dot, Own.Name.npos, ".size");
    if (auto Length = Given.find(Own.Name);
        Is == Kind::Range && Length != Given.end()) {
      Value.Value = Length->second;
      Own.GivenAs = Own.Name;
    } else if (Own.Name.empty()) {
      Made.push_back({Kind::LoadedBound, Granted.Where, "", Value.Value});
    } else {
      Made.push_back({Is, {}, Own.Name, Value.Value});
    }
    Own.Chosen = std::move(Value);
  }

  bool isStart(InputId Id) const {
    const auto *Own = Open.find(Id);
    return Own != Open.end() && any_of(Own->second, [](const Wish &W) {
             return W.Suits.As == Role::Start;
           });
  }

  /// Bounds go first, since most other inputs are bounds as well.
  bool grantSizes(bool Named) {
    for (Role Last : {Role::Range, Role::Start}) {
      bool Granted = false;
      for (auto &[Id, Wishes] : Open) {
        Choice Value = Wishes[0].Suits;
        if (Value.As > Last || input(Id).Name.empty() == Named)
          continue;
        if (Value.As == Role::Bound && input(Id).IsFamily && isStart(Id))
          Value.As = Role::Offsets;
        else if (Value.As == Role::Bound && any_of(Wishes, [&](const Wish &W) {
                   return W.Suits.As == Role::Start && W.TakenFrom &&
                          !isStart(W.TakenFrom);
                 }))
          Value.Value = std::min(Value.Value, InnerBound);
        choose(Wishes[0], std::move(Value));
        Granted = true;
      }
      if (Granted)
        return true;
    }
    return false;
  }

  /// Gives the sizes that have been assumed so far their values from a profile.
  bool fitSizes(const Trace &Found) {
    auto HasProfile = [](const Context &In) {
      return any_of(In.Code->Loops,
                    [](auto &L) { return L.Profiled.has_value(); });
    };
    if (none_of(Found.Contexts, HasProfile))
      return false;
    std::vector<InputId> Ids;
    std::vector<int64_t *> Values;
    for (InputId Id : seq<InputId>(inputs().size()))
      if (Input &Own = input(Id); Own.Chosen &&
                                  Own.Chosen->As <= Role::Offsets &&
                                  Own.GivenAs.empty() && !Own.Name.empty() &&
                                  Fitted.insert(Id).second) {
        Ids.push_back(Id);
        Values.push_back(&Own.Chosen->Value);
      }
    if (Ids.empty())
      return false;
    ArrayRef<Detail> Closely = ForCounts;
    for (auto [Id, How] :
         zip(Ids, fitToProfile(Values, [&] { return walk(Closely); }))) {
      if (How == Fit::None)
        continue;
      const Input &Own = input(Id);
      erase_if(Made, [&](const Doubt &D) { return D.Name == Own.Name; });
      if (Own.Chosen->As != Role::Offsets)
        Profiled[Own.Name] = Own.Chosen->Value;
      if (How == Fit::Mean)
        Made.push_back({Kind::Mean, {}, Own.Name, Own.Chosen->Value});
    }
    return true;
  }

  bool grantStrides(const Trace &Found) {
    int64_t Longest = std::clamp<uint64_t>(Found.MostIterations, AssumedBound,
                                           INT16_MAX * 64);
    for (const Input &Own : inputs())
      if (Own.Chosen && Own.As.Is == Format::Integer &&
          Own.Chosen->As != Role::Stride && Own.Chosen->Value < INT16_MAX * 64)
        Longest = std::max(Longest, Own.Chosen->Value);
    bool Granted = false;
    for (auto &[Id, Wishes] : Open)
      if (Wishes[0].Suits.As == Role::Stride && !input(Id).Name.empty()) {
        choose(Wishes[0], {Role::Stride, Longest});
        Granted = true;
      }
    return Granted;
  }

  bool grantFlags(const Trace &Found) {
    bool Granted = false;
    for (auto &[Id, Wishes] : Open) {
      Input &Own = input(Id);
      if (Wishes[0].Suits.As != Role::Flag || Own.Key.empty() ||
          Own.Name.empty() || Walk.stepsTaken() > StepsForFlags)
        continue;
      SmallSetVector<int64_t, 4> Values;
      if (Own.As.Is == Format::Pointer || Own.As.Bits == 1)
        Values.insert_range(std::array{1, 0});
      else
        for (const Wish &W : Wishes)
          if (W.Suits.As == Role::Flag && Values.size() < MaxValuesOfFlag)
            Values.insert(W.Suits.Value);
      std::optional<std::pair<uint64_t, int64_t>> Costliest;
      for (int64_t Value : Values) {
        Own.Chosen = Choice{Role::Flag, Value};
        if (uint64_t Work = walk().Work; !Costliest || Work > Costliest->first)
          Costliest = {Work, Value};
      }
      choose(Wishes[0], {Role::Flag, Costliest->second});
      Granted = true;
    }
    // A path that was passed over may be the costliest, by a call not counted.
    if (Granted && Ladder.size() > 1)
      copy_if(Found.Doubts, std::back_inserter(Made),
              [](const Doubt &D) { return D.Is >= Kind::Call; });
    return Granted;
  }

  Walker Walk;
  const GivenSizes &Given;
  ArrayRef<Detail> Ladder;
  unsigned Walks;
  /// For each input its wishes, the weightiest first.
  MapVector<InputId, std::vector<Wish>> Open;
  std::vector<Doubt> Made;
  DenseSet<InputId> Fitted;
};

void addDoubts(const Trace &Found, const UserCode *Whose,
               function_ref<bool(Kind)> IsWanted, std::vector<Assumption> &To) {
  UserCode All;
  CallTree Places(Found, Whose ? *Whose : All);
  std::set<Assumption> Seen(To.begin(), To.end());
  for (const Doubt &D : Found.Doubts) {
    if (!IsWanted(D.Is))
      continue;
    Assumption Own{D.Is, 0, D.Name, D.Amount};
    if (D.Name.empty())
      Own = Places.placed(std::move(Own), D.Where);
    if (Seen.insert(Own).second)
      To.push_back(std::move(Own));
  }
}

/// These are about how one version of the code was counted.
bool isAboutEffort(Kind Is) {
  return Is == Kind::Sampled || Is == Kind::CutShort;
}

} // namespace

Scenario chooseScenario(const Function &F, CodeBase &Code,
                        const GivenSizes &Given, const UserCode *Whose) {
  Scenario Out{.Inputs = {Given}, .Whose = Whose};
  Choices Start{Given};
  Chooser Survey(F, Code, Start, {}, ForChoosing);
  addDoubts(
      Survey.run(/*ChoosesAll=*/true), Whose,
      [](Kind Is) { return !isAboutEffort(Is); }, Out.Assumed);
  std::set<std::string> Names;
  for (const Input &Own : Survey.inputs()) {
    if (Own.Chosen && !Own.Key.empty())
      Out.Inputs.Made[Own.Key] = *Own.Chosen;
    if (Own.Chosen && !Own.Name.empty())
      Names.insert(Own.GivenAs.empty() ? Own.Name : Own.GivenAs);
  }
  Out.Profiled = std::move(Survey.Profiled);
  Out.Names.assign(Names.begin(), Names.end());
  return Out;
}

Trace traceCall(const Function &F, CodeBase &Code, const Scenario &Call,
                Viewpoint From, unsigned Walks) {
  return Chooser(F, Code, Call.Inputs, From, ForCounts, Walks)
      .run(/*ChoosesAll=*/false);
}

void addAssumptions(const Scenario &Call, const Trace &Found,
                    std::vector<Assumption> &To) {
  if (To.empty())
    To = Call.Assumed;
  // What is open in the source is open in every version, under other names.
  bool IsSaid = !all_of(Call.Assumed, std::mem_fn(&Assumption::leavesOutWork));
  addDoubts(
      Found, Call.Whose,
      [&](Kind Is) {
        return isAboutEffort(Is) || Is >= Kind::Call ||
               (!IsSaid && Is != Kind::Unlikely);
      },
      To);
}

} // namespace matlens
