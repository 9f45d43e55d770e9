// Runs a loop in passes. Each pass starts from a guess at what an iteration
// adds to the loop's phis and to the cells in memory. If they come back moved
// by just that, then by induction the pass holds up to the horizon.

#include "analyzer/count/walk/Walker.h"

#include <cmath>

using namespace llvm;
using matlens::report::addCounts;
using matlens::report::multiplyCounts;
using Kind = matlens::report::Assumption::Kind;

namespace matlens::walk {
namespace {

/// After so many wrong guesses, a value has no fixed step.
constexpr unsigned MaxGuesses = 3;
/// Such a value is followed for so many iterations, and then given up, unless a
/// branch depends on it.
constexpr uint64_t Patience = 64;
/// The passes that tell whether a loop is going to need many.
constexpr uint64_t FirstPasses = 4;

/// What an iteration does to one value.
struct Drift {
  int64_t Step = 0;
  LevelSet Erratic = 0;
  unsigned WrongGuesses = 0;
};

} // namespace

class LoopRun {
public:
  using Path = Walker::Path;
  using Paths = Walker::Paths;

  LoopRun(Walker &W, Walker::Frame &F, unsigned Id, Path Start)
      : W(W), F(F), Id(Id), L(F.Code->Loops[Id]),
        Phis(F.Code->Blocks[L.Header].Phis), Level(W.Ahead.depth()),
        Own(levelBit(Level)), Now(std::move(Start)), WorkBefore(Now.Work),
        StepsBefore(W.Steps) {
    for (auto [Phi, Step] : zip(Phis, L.Steps)) {
      auto Last = F.LastSteps.find(Phi);
      OfPhis.push_back(Step                        ? Drift{*Step}
                       : Last != F.LastSteps.end() ? Drift{Last->second}
                                                   : Drift{0, Own});
    }
  }

  Paths run() {
    while (!Out) {
      pass(std::nullopt);
      if (!Out && Left != Forever && Left > W.Closeness.Samples &&
          Passes >= std::min(FirstPasses, W.Closeness.Samples))
        sample();
    }
    if (Now.Work > WorkBefore)
      W.Found.MostIterations = std::max(W.Found.MostIterations, Done);
    return std::move(*Out);
  }

private:
  Spot place() const {
    return {F.Context, &F.Code->Blocks[L.Header].Source->front(), L.Start};
  }

  /// Calls \p Visit with each value that an iteration hands to the next.
  void forEachCarried(Path &P, function_ref<void(Scalar &, Drift &)> Visit) {
    for (auto [Value, Guess] : zip(P.Values, OfPhis))
      Visit(Value, Guess);
    if (!OfCells.empty())
      for (Cell &C : P.Stored.cellsToChange())
        if (auto Guess = OfCells.find(C.At); Guess != OfCells.end())
          Visit(C.Content, Guess->second);
  }

  /// Whether \p Next is \p First moved by the guess. Corrects the guess if not.
  bool fits(const Scalar &First, const Scalar &Next, Drift &Guess) const {
    if (!First.IsKnown)
      return !Next.IsKnown && Next.Base == First.Base &&
             (Passes > 1 || Next.Why.Raises == First.Why.Raises);
    if (!Next.IsKnown)
      return false;
    Scalar Moved = difference(Next, First);
    LevelSet Outer = (Moved.movesAt() & ~First.Erratic & ~Own);
    if (Next.Base == First.Base && !Outer && !(Moved.movesAt() & Own) &&
        Moved.Number == Guess.Step)
      return true;
    bool IsWild = Next.Base != First.Base ||
                  ++Guess.WrongGuesses > MaxGuesses ||
                  (Next.Erratic & ~First.Erratic & Own);
    if (IsWild)
      Guess.WrongGuesses = MaxGuesses;
    bool Settles = !(Next.movesAt() & Own) && (First.movesAt() & Own);
    Guess.Step = Settles ? 0 : Moved.Number;
    Guess.Erratic = ((Guess.Erratic | Outer) & ~Own) | (IsWild ? Own : 0);
    return false;
  }

  /// Whether the pass may stand for more than one iteration.
  bool cameBackAsGuessed(const Path &First, const Path &Next) {
    bool IsPatient = Passes <= std::min(Patience, W.Closeness.Samples);
    bool Holds = true;
    auto Check = [&](const Scalar &Before, const Scalar &After, Drift &Guess) {
      bool WasWild = (Before.Erratic & Own) && Guess.WrongGuesses >= MaxGuesses;
      if (!fits(Before, After, Guess) && (IsPatient || !WasWild))
        Holds = false;
    };
    for (auto [Phi, Before, After, Guess] :
         zip(Phis, First.Values, Next.Values, OfPhis)) {
      Check(Before, After, Guess);
      if (Before.IsKnown && After.IsKnown && !(Guess.Erratic & Own))
        F.LastSteps[Phi] = Guess.Step;
    }
    if (Next.Stored.sharesCellsWith(First.Stored) && OfCells.empty())
      return Holds;
    W.Steps += Next.Stored.cells().size() / 2;
    for (const Cell &After : Next.Stored.cells()) {
      ArrayRef<Cell> Before = First.Stored.within(After.At, After.Bytes);
      if (Before.size() != 1 || Before[0].At != After.At)
        Holds &= Passes > MaxGuesses;
      else if (OfCells.contains(After.At) ||
               !Before[0].Content.isSameAs(After.Content))
        Check(Before[0].Content, After.Content, OfCells[After.At]);
    }
    return Holds;
  }

  /// How a value is left when its pass ends.
  struct Ending {
    uint64_t Iterations;
    bool LeavesLoop = false;
    /// The number of iterations is only assumed.
    bool IsGuess = false;
  };

  void settle(Scalar &Value, Ending How, Slot Result = 0) {
    bool IsLost = (How.Iterations > 1 && (Value.Erratic & Own)) ||
                  (How.IsGuess && (Value.movesAt() & Own));
    Value = advanced(Value, Value.slopeAt(Level), How.Iterations - 1);
    Value.setSlope(Level, 0);
    if (Own != levelBit(Level - 1))
      Value.Erratic &= ~Own;
    if (IsLost && std::exchange(Value.IsKnown, false))
      Value.Why = {.FreshAt = Level};
    if (!How.LeavesLoop || Value.Why.FreshAt < Level)
      return;
    Value.Why = {.FreshAt = Level - 1};
    if (!Value.IsKnown && !Value.Base && Result)
      Value = W.opaque(F, Result, Level - 1);
  }

  void settle(Path &P, Ending How) {
    for (auto [Lane, Value] : enumerate(P.Values))
      settle(Value, How,
             P.Block == Returned ? 0 : F.Code->Blocks[P.Block].Phis[Lane]);
    if (any_of(P.Stored.cells(), [&](const Cell &C) {
          return (C.Content.movesAt() & Own) || C.Content.Why.FreshAt >= Level;
        }))
      for (Cell &C : P.Stored.cellsToChange())
        settle(C.Content, How);
  }

  /// Puts \p Times runs of \p Pass after what the loop has done so far.
  void addTo(Path &Total, const Path &Pass, uint64_t Times) const {
    Total.Done = W.Executed.repeat(Total.Done, Pass.Done, Times);
    Total.Work =
        addCounts(Total.Work, multiplyCounts(Pass.Work - WorkAtPass, Times));
    Total.Instructions =
        addCounts(Total.Instructions, multiplyCounts(Pass.Instructions, Times));
  }

  /// The last of the pass's iterations ends on \p Exits.
  void leave(Paths Exits, const Path *Again, Ending How) {
    How.LeavesLoop = true;
    Done = addCounts(Done, How.Iterations);
    W.Ahead.endPass(How.Iterations);
    if (Again)
      addTo(Now, *Again, How.Iterations - 1);
    for (Path &P : Exits) {
      Path Total{
          .Done = Now.Done, .Work = Now.Work, .Instructions = Now.Instructions};
      addTo(Total, P, 1);
      std::tie(P.Done, P.Work, P.Instructions) =
          std::tie(Total.Done, Total.Work, Total.Instructions);
      settle(P, How);
    }
    for (Slot Result : L.Results)
      settle(F.Slots[Result], How, Result);
    W.Steps += L.Results.size();
    Out = std::move(Exits);
  }

  void leaveByLatch(const Path &Again, Ending How) {
    Path Last = Again;
    W.follow(F,
             L.WayOut ? F.Code->Blocks[L.WayOut->first].Edges[L.WayOut->second]
                      : Edge(),
             Last);
    leave({std::move(Last)}, &Again, How);
  }

  void goOn(Path Again, uint64_t Iterations, uint64_t Weight) {
    Done = addCounts(Done, Weight);
    W.Ahead.endPass(Iterations);
    addTo(Now, Again, Weight);
    settle(Again, {Iterations});
    Now.Values = std::move(Again.Values);
    Now.Stored = std::move(Again.Stored);
  }

  /// The last iteration would give such a value, and a leap to it does not.
  bool hasErraticResult(const Path &Again) const {
    auto IsErratic = [&](const Scalar &V) {
      return V.IsKnown && (V.Erratic & Own);
    };
    return any_of(L.Results, [&](Slot S) { return IsErratic(F.Slots[S]); }) ||
           any_of(Again.Stored.cells(),
                  [&](const Cell &C) { return IsErratic(C.Content); });
  }

  /// A sample stands for \p Weight iterations, whatever its horizon.
  void pass(std::optional<uint64_t> Weight) {
    ++Passes;
    WorkAtPass = Now.Work;
    Path First{L.Header, Now.Values, Now.Stored, 0, Now.Work, 0, Now.Fork};
    forEachCarried(First, [&](Scalar &Value, Drift &Guess) {
      Value.setSlope(Level, Guess.Step);
      Value.makeErratic(Value.IsKnown || Guess.Step ? Guess.Erratic : Own);
    });
    W.Outlooks.emplace_back();
    W.Steps += 8;
    auto [Back, Exits] = W.walkBody(F, Id, First);
    Walker::Outlook Seen = std::move(W.Outlooks.back());
    W.Outlooks.pop_back();
    if (Back.empty())
      return leave(std::move(Exits), nullptr, {1});

    Path &Again = Back[0];
    bool Works = Again.Work > WorkAtPass;
    if (Works)
      for (Wish &Wanted : Seen.Wishes) {
        if (Wanted.Suits.As == Role::Bound)
          Wanted.Suits.Value = Seen.Room;
        W.Found.Wishes.push_back(std::move(Wanted));
      }
    if (Works && Seen.GoOn != Forever && !L.Profiled)
      for (const Path &Early : Exits)
        W.weighForks(Again, Early, Kind::Exit);
    uint64_t Reach = cameBackAsGuessed(First, Again) ? W.Ahead.reach() : 1;
    if (Weight)
      return goOn(std::move(Again), 1, *Weight);
    if (leavesAsProfiled(Again, Exits, Seen.GoOn, Reach))
      return;
    if (Seen.LatchGoesOn < Reach && !hasErraticResult(Again))
      return leaveByLatch(Again, {Seen.LatchGoesOn + 1});
    Reach = std::min(Reach, Seen.LatchGoesOn);
    if (endsByAssumption(Again, Exits, Seen.GoOn, Reach))
      return;
    Left = Seen.GoOn == Forever ? Forever : Seen.GoOn - Reach;
    goOn(std::move(Again), Reach, Reach);
    giveUpIfHopeless();
  }

  /// Leaves a loop that its data end, after the trips that the profile gives.
  bool leavesAsProfiled(const Path &Again, Paths &Exits, uint64_t GoOn,
                        uint64_t Reach) {
    if (!L.Profiled || Exits.empty() ||
        (GoOn != Forever && L.Profiled->EarlyExits == 0))
      return false;
    uint64_t Trips = std::llround(L.Profiled->trips());
    uint64_t Limit = Trips + (L.TestsAtTop && L.Profiled->EarlyExits == 0);
    uint64_t Rest = Limit > Done ? Limit - Done : 1;
    if (Rest > GoOn || (Reach < Rest && W.Closeness.Samples != 0))
      return false;
    if (Again.Work > WorkAtPass &&
        Trips * L.Profiled->Entries != L.Profiled->Iterations)
      W.doubt(Kind::MeanTrips, place(), "", Trips);
    leave(std::move(Exits), &Again, {Rest, true, true});
    return true;
  }

  /// Leaves a loop whose end nothing tells, or that there is no time for.
  bool endsByAssumption(const Path &Again, Paths &Exits, uint64_t GoOn,
                        uint64_t Reach) {
    bool IsHasty = W.Closeness.Samples == 0;
    auto Note = [&](Kind Is, int64_t Amount) {
      if (Again.Work > WorkAtPass)
        W.doubt(Is, place(), "", Amount);
    };
    if (GoOn != Forever) {
      if (!IsHasty || Reach == GoOn)
        return false;
      Note(Kind::Sampled, 0);
      leaveByLatch(Again, {GoOn + !L.TestsAtTop, true, true});
      return true;
    }
    if (L.Profiled && !Exits.empty())
      return false;
    uint64_t Limit = AssumedBound + L.TestsAtTop;
    uint64_t Rest = Limit > Done ? Limit - Done : 1;
    if (Exits.empty() && Reach != Forever && !IsHasty) {
      // Known values keep it going, and may yet end it.
      if (Passes < std::max(Patience, W.Closeness.Samples))
        return false;
      Note(Kind::CutShort, Done + 1);
      Rest = 1;
    } else if (Reach < Rest && !IsHasty) {
      return false;
    } else {
      Note(IsHasty && Exits.empty() ? Kind::CutShort : Kind::Trips,
           AssumedBound);
    }
    if (Exits.empty())
      leaveByLatch(Again, {Rest, true, true});
    else
      leave(std::move(Exits), &Again, {Rest, true, true});
    return true;
  }

  /// Does not spend the budget on a loop that is sure to exceed it.
  void giveUpIfHopeless() {
    if (W.Closeness.Samples == Forever && Passes == 4 * FirstPasses &&
        Done == Passes && Left != Forever &&
        multiplyCounts((W.Steps - StepsBefore) / Passes, Left) >
            2 * W.Closeness.Budget)
      W.LastStep = 0;
  }

  void skip(uint64_t Iterations) {
    forEachCarried(Now, [&](Scalar &Value, Drift &Guess) {
      if (!(Guess.Erratic & Own))
        Value = advanced(Value, Guess.Step, Iterations);
    });
  }

  /// Walks the middle iteration of each of a few equal stretches.
  void sample() {
    if (Now.Work > WorkBefore)
      W.doubt(Kind::Sampled, place());
    uint64_t Stretch =
        divideCeil(Left, std::max<uint64_t>(W.Closeness.Samples, 1)) | 1;
    while (Left && !Out) {
      uint64_t Length = std::min(Stretch, Left);
      skip(Length / 2);
      pass(Length);
      skip(Length - Length / 2 - 1);
      Left -= Length;
    }
  }

  Walker &W;
  Walker::Frame &F;
  unsigned Id;
  const Loop &L;
  ArrayRef<Slot> Phis;
  unsigned Level;
  LevelSet Own;
  /// At the header, after the iterations so far.
  Path Now;
  uint64_t WorkBefore, StepsBefore, WorkAtPass = 0;
  SmallVector<Drift, 4> OfPhis;
  std::map<Address, Drift> OfCells;
  uint64_t Passes = 0, Done = 0;
  /// The iterations to come before the one that leaves.
  uint64_t Left = Forever;
  std::optional<Paths> Out;
};

Walker::Paths Walker::runLoop(Frame &F, unsigned LoopId, Path Start) {
  if (const Loop &L = F.Code->Loops[LoopId]; L.Profiled)
    count(F, Start, L.EntryCounter, 1);
  double Chance = Start.Chance;
  Ahead.enterLoop();
  Paths Out = LoopRun(*this, F, LoopId, std::move(Start)).run();
  for (Path &P : Out)
    P.Chance *= Chance;
  Ahead.leaveLoop();
  return Out;
}

} // namespace matlens::walk
