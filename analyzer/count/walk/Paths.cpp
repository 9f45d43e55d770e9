// Moves paths through the blocks of a loop or of a function.

#include "analyzer/count/walk/Walker.h"

using namespace llvm;
using matlens::report::addCounts;
using Kind = matlens::report::Assumption::Kind;

namespace matlens::walk {

Walker::Walker(const Function &Root, CodeBase &Code, const Choices &Known,
               Viewpoint From)
    : Code(Code), From(From), Given(Known), Contexts{{Code.programOf(Root)}} {}

std::optional<Trace> Walker::run(Detail How) {
  Closeness = How;
  LastStep = Steps + How.Budget;
  Ahead = {};
  Outlooks = {1, Outlook()};
  Executed = {};
  Forks = {1, Fork()};
  Doubted.clear();
  BeforeStatics.clear();
  Found = {};

  const Program &Root = *Contexts[0].Code;
  Frame &F = frameOf(Root);
  for (auto [A, First] : zip(Root.Source.args(), Root.Parameters))
    for (unsigned Lane : seq(lanesOf(A.getType())))
      F.Slots[First + Lane] =
          Given.parameter(A, Lane, Root.Formats[First + Lane]);
  F.IsRunning = true;
  Paths Out = walkBody(F, 0, {}).Out;
  if (isGivenUp())
    return std::nullopt;
  Found.Contexts = Contexts;
  Found.Work = Out[0].Work;
  Found.Totals =
      Executed.totals(Out[0].Done, Contexts.back().FirstCounter +
                                       Contexts.back().Code->Counters);
  return std::move(Found);
}

void Walker::doubt(Kind Is, Spot Where, std::string Name, int64_t Amount) {
  if (Doubted.emplace(Is, Where.Context, Where.At).second)
    Found.Doubts.push_back({Is, Where, std::move(Name), Amount});
}

void Walker::wishForValue(const Cause &Why, Spot Where, std::vector<Wish> &Into,
                          int64_t Unit) {
  auto Add = [&](InputId For, Choice Suits) {
    if (For)
      Into.push_back({Given.input(For).Low ? Given.input(For).Low : For,
                      std::move(Suits), Where, Why.Raises});
  };
  switch (Why.How) {
  case Cause::Spans:
    if (Why.Hint || !Unit)
      Unit = Why.Hint ? Why.Hint : Given.elementBytes(Why.Lowers);
    if (const std::string &Key = Given.object(Why.Lowers).Key; !Key.empty())
      Add(Given.object(Why.Raises).Pointer,
          {Role::Range, AssumedBound, Key, Unit});
    return;
  case Cause::Steps:
    return Add(Why.Raises, {Role::Step, Why.Hint});
  case Cause::Chooses:
    if (!Why.FreshAt)
      for (int64_t Value :
           {int64_t{0}, int64_t{1}, Why.Hint, int64_t(uint64_t(Why.Hint) + 1)})
        Add(Why.Raises, {Role::Flag, Value});
    return;
  default:
    Add(Why.Raises, {Role::Bound, AssumedBound});
    Add(Why.Lowers, {Role::Start, 0});
  }
}

void Walker::count(const Frame &F, Path &P, unsigned Counter, uint64_t Amount) {
  P.Done =
      Executed.add(P.Done, Contexts[F.Context].FirstCounter + Counter, Amount);
}

void Walker::runBlock(Frame &F, Path &P) {
  unsigned Id = P.Block;
  const Block &B = F.Code->Blocks[Id];
  for (auto [Phi, Value] : zip(B.Phis, P.Values))
    F.Slots[Phi] = Value;
  Steps += 2 + B.Phis.size() + B.Steps.size();
  count(F, P, Id, 1);
  P.Work = addCounts(P.Work, B.Work);
  P.Instructions = addCounts(P.Instructions, B.Size);
  for (const Step &S : B.Steps) {
    if (S.Does == Step::Call)
      call(F, F.Code->Calls[S.Opcode], P);
    else if (S.Does >= Step::Release)
      access(F, S, P);
    else
      F.Slots[S.Result] = evaluate(F, S, P);
  }
  P.Block = Id;
  if (auto [Of, Bytes] = Compute.takeAlignment();
      Of && Bytes > Given.object(Of).Alignment)
    doubt(Kind::Alignment, {}, "", ObjectAlignment);
  if (B.ClosesCycle)
    doubt(Kind::Irreducible, {F.Context, B.Source->getTerminator()});
}

const Edge *Walker::decide(Frame &F, const Block &B) {
  if (B.Edges.size() == 1 || !B.Condition)
    return B.Edges.size() == 1 ? &B.Edges[0] : nullptr;
  const Scalar &Condition = F.Slots[B.Condition];
  if (!Condition.isNumber()) {
    if (B.IsGuard)
      return &B.Edges[!From.Overlaps];
    for (const Edge &E : B.Edges)
      if (B.IsProfiled && E.Share == 1)
        return &E;
    if (!B.Likely || From.Overlaps)
      return nullptr;
    doubt(Kind::Unlikely, {F.Context, B.Source->getTerminator()});
    return &B.Edges[*B.Likely];
  }
  Ahead.pin(Condition.movesAt());
  if (!B.IsSwitch)
    return &B.Edges[Condition.Number == 0];
  for (const Edge &E : drop_begin(B.Edges))
    if (E.Case == Condition.Number)
      return &E;
  return &B.Edges[0];
}

void Walker::follow(const Frame &F, const Edge &E, Path &P) {
  P.Block = E.To;
  P.Values.clear();
  for (Slot Value : E.Values)
    P.Values.push_back(F.Slots[Value]);
}

/// Notes the forks that two paths have passed since they parted, if either has
/// done any work since. Returns the fork at which they parted.
unsigned Walker::weighForks(const Path &A, const Path &B, Kind Is) {
  uint64_t Work = std::max(A.Work, B.Work);
  unsigned First = A.Fork, Second = B.Fork;
  while (true) {
    unsigned Last = std::max(First, Second);
    Fork &Own = Forks[Last];
    ++Steps;
    if (Last && (Work > Own.Work || Is == Kind::Exit) &&
        !std::exchange(Own.IsSettled, true) &&
        Doubted.emplace(Kind::Branch, Own.Where.Context, Own.Where.At).second) {
      Found.Doubts.push_back({Is, Own.Where});
      if (!Own.At->IsSwitch)
        wishForValue(Own.Why, Own.Where, Found.Wishes);
      else if (Own.Why.How == Cause::Adds)
        for (const Edge &E : Own.At->Edges)
          wishForValue(
              {Own.Why.Raises, 0, E.Case, Own.Why.FreshAt, Cause::Chooses},
              Own.Where, Found.Wishes);
    }
    if (First == Second)
      return First;
    (First > Second ? First : Second) = Own.Before;
  }
}

void Walker::merge(Frame &F, Path &Kept, Path Other) {
  unsigned Parted = weighForks(Kept, Other, Kind::Branch);
  if (Parted && Forks[Parted].At->IsProfiled) {
    if (Kept.Work != Other.Work)
      doubt(Kind::MeanBranch, Forks[Parted].Where);
    if (Other.Chance > Kept.Chance)
      std::swap(Kept, Other);
    Kept.Chance += Other.Chance;
    double Share = Other.Chance / Kept.Chance;
    Kept.Done = Executed.blend(Kept.Done, Other.Done, Share);
    Kept.Work = std::max(Kept.Work, Other.Work);
    Kept.Fork = Parted;
    return;
  }
  // The same work in fewer instructions is a loop's vector version.
  if (std::pair(Other.Work, Kept.Instructions) >
      std::pair(Kept.Work, Other.Instructions))
    std::swap(Kept, Other);
  Kept.Fork = Parted;
  if (Kept.Work != Other.Work)
    return;
  // Neither side is the one that counts, so neither has the right values.
  const Cause &Why = Forks[Parted].Why;
  for (auto [Lane, Own, Theirs] :
       zip(seq(Kept.Values.size()), Kept.Values, Other.Values)) {
    if (Own.isSameAs(Theirs) || !Own.IsKnown || Own.Base)
      continue;
    LevelSet Moves = Own.movesAt() | Theirs.movesAt();
    if (!Theirs.IsKnown)
      Own = Theirs;
    else if (Kept.Block == Returned || (Why.namesInput() && !Why.FreshAt))
      Own = Scalar::unknown(Why);
    else
      Own = opaque(F, F.Code->Blocks[Kept.Block].Phis[Lane], Why.FreshAt);
    Own.makeErratic(Moves);
  }
}

void Walker::join(Frame &F, Paths &Into, Path P) {
  auto *Same = find_if(Into, [&](const Path &Q) { return Q.Block == P.Block; });
  if (Same == Into.end())
    Into.push_back(std::move(P));
  else
    merge(F, *Same, std::move(P));
}

Walker::Ends Walker::walkBody(Frame &F, unsigned LoopId, Path Start) {
  const Program &Own = *F.Code;
  Ends Reached;
  Paths Waiting;
  auto GoesBack = [&](unsigned To) {
    return LoopId && To == Own.Loops[LoopId].Header;
  };
  auto Route = [&](Path P) {
    Paths &Into = GoesBack(P.Block)               ? Reached.Again
                  : Own.contains(LoopId, P.Block) ? Waiting
                                                  : Reached.Out;
    join(F, Into, std::move(P));
  };

  for (Path P = std::move(Start);;) {
    const Block &B = Own.Blocks[P.Block];
    if (isGivenUp()) {
      P.Block = Returned;
      P.Values.clear();
      return {.Out = {std::move(P)}};
    }
    if (B.Loop != LoopId) {
      for (Path &Out : runLoop(F, B.Loop, std::move(P)))
        Route(std::move(Out));
    } else if (runBlock(F, P); const Edge *Taken = decide(F, B)) {
      follow(F, *Taken, P);
      if (Waiting.empty() && !GoesBack(P.Block) &&
          Own.contains(LoopId, P.Block))
        continue;
      Route(std::move(P));
    } else {
      Forks.push_back({P.Fork,
                       P.Work,
                       {F.Context, B.Source->getTerminator()},
                       &B,
                       F.Slots[B.Condition].Why,
                       /*IsSettled=*/B.IsProfiled});
      P.Fork = Forks.size() - 1;
      for (const Edge &E : B.Edges) {
        if (E.Share == 0)
          continue;
        Path Side = P;
        Side.Chance *= E.Share;
        follow(F, E, Side);
        Route(std::move(Side));
        Steps += 4;
      }
    }
    if (Waiting.empty())
      return Reached;
    Path *First = std::ranges::min_element(Waiting, {}, &Path::Block);
    std::swap(*First, Waiting.back());
    P = Waiting.pop_back_val();
  }
}

} // namespace matlens::walk
