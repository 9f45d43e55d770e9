// Runs the control flow of a call without its data. A branch that the known
// values decide takes one side, any other both. A loop whose iterations all
// branch alike is walked once and weighted; any other, such as the outer loop
// of a triangular nest, is walked iteration by iteration.

#include "analyzer/count/BlockRuns.h"

#include "analyzer/count/Assumptions.h"
#include "analyzer/count/LoopControl.h"
#include "analyzer/report/Counts.h"
#include "lowering/emit/Builtins.h"
#include "lowering/graph/Tags.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using matlens::report::addCounts;
using matlens::report::multiplyCounts;

namespace matlens {
namespace {

/// The iterations of a nest that are walked one by one. Past that it is
/// sampled.
constexpr uint64_t IterationBudget = 1 << 20;

/// How many runs a walk stands for, and how many iterations it may still spend.
struct Share {
  uint64_t Weight = 1;
  uint64_t Budget = IterationBudget;

  Share times(uint64_t Runs, uint64_t Walks = 1) const {
    return {multiplyCounts(Weight, Runs),
            std::max<uint64_t>(Budget / Walks, 1)};
  }
};

class Walker {
public:
  Walker(Function &F, const ParameterValues &Parameters, const Factors &Summed,
         Viewpoint From)
      : F(F), Summed(Summed), FallsBack(From.FallsBack), Dominators(F),
        Loops(Dominators), Values(F, Summed), Notes(F, Loops) {
    for (const Instruction &I : instructions(F))
      if (Summed.contains(&I))
        SummedIn[I.getParent()].push_back(&I);
      else if (builtinOf(I) == Builtin::Lane)
        Values.pin(I, From.Lane);
    for (const BasicBlock *Block : ReversePostOrderTraversal(&F)) {
      const Loop *L = Loops.getLoopFor(Block);
      Members[L].push_back(Block);
      if (Loops.isLoopHeader(Block))
        Members[L->getParentLoop()].push_back(Block);
    }
    for (auto [Number, Given] : Parameters)
      Values.pin(*F.getArg(Number), Given);
    for (const Loop *L : Loops.getLoopsInPreorder()) {
      const LoopControl &Control =
          Controls.try_emplace(L, *L, Values).first->second;
      if (Notes.matters(*L))
        for (Value *Bound : Control.bounds())
          if (!Values.isPinned(*Bound)) {
            Values.pin(*Bound, AssumedBound);
            Notes.bound(*Bound);
          }
    }
  }

  BlockRuns run() {
    Arrivals[&F.getEntryBlock()].insert(nullptr);
    walk(nullptr, {});
    for (const BasicBlock &Block : F)
      if (!Arrivals[&Block].empty())
        Notes.irreducible(Block);
    Notes.calls(Runs);
    return {std::move(Runs), std::move(Sums), Notes.take()};
  }

private:
  using Sources = SmallSetVector<const BasicBlock *, 2>;

  /// One pass through a loop's body, or through the function. The caller has
  /// given the header its counters.
  void walk(const Loop *L, Share S) {
    for (const BasicBlock *Block : Members[L]) {
      bool IsOwnHeader = L && Block == L->getHeader();
      if (!IsOwnHeader && !arrive(*Block))
        continue;
      if (const Loop *Inner = Loops.getLoopFor(Block); Inner != L) {
        runLoop(*Inner, S);
        continue;
      }
      Runs[Block] = addCounts(Runs[Block], S.Weight);
      Values.evaluate(*Block);
      if (auto Own = SummedIn.find(Block); Own != SummedIn.end())
        for (const Instruction *I : Own->second)
          Sums[I] =
              addCounts(Sums[I], multiplyCounts(S.Weight, productFor(*I)));
      leave(*Block);
    }
  }

  uint64_t productFor(const Instruction &I) {
    uint64_t Product = 1;
    for (Value *Factor : Summed.at(&I)) {
      auto *Number = dyn_cast_or_null<ConstantInt>(Values.of(Factor).Number);
      if (!Number)
        Notes.size(I);
      Product = multiplyCounts(Product, Number ? Number->getLimitedValue()
                                               : AssumedBound);
    }
    return Product;
  }

  /// Takes the edges into a block. A phi is known if they all agree on it.
  bool arrive(const BasicBlock &Block) {
    Sources From = std::exchange(Arrivals[&Block], {});
    if (From.empty())
      return false;
    SmallVector<std::pair<const PHINode *, Known>> Merged;
    for (const PHINode &Phi : Block.phis()) {
      if (!Values.steers(Phi))
        continue;
      auto Along = [&](const BasicBlock *Edge) {
        return Values.of(Phi.getIncomingValueForBlock(Edge));
      };
      bool Agree = all_equal(map_range(From, Along));
      Merged.push_back({&Phi, Agree ? Along(From[0]) : Known{}});
    }
    for (auto [Phi, K] : Merged)
      Values.set(*Phi, K);
    return true;
  }

  const BasicBlock *decide(const Instruction &Terminator) const {
    if (auto *Call = dyn_cast<InvokeInst>(&Terminator))
      return Call->getNormalDest();
    Value *Condition = conditionOf(Terminator);
    auto *Number = dyn_cast_or_null<ConstantInt>(
        Condition ? Values.of(Condition).Number : nullptr);
    if (std::optional<Tag> Own = tagOf(Terminator);
        Own && Own->Fallback && !Number && !FallsBack)
      return Terminator.getSuccessor(1);
    if (!Number)
      return Terminator.getParent()->getUniqueSuccessor();
    if (auto *Switch = dyn_cast<SwitchInst>(&Terminator))
      return Switch->findCaseValue(Number)->getCaseSuccessor();
    return Terminator.getSuccessor(Number->isZero());
  }

  void leave(const BasicBlock &Block) {
    if (const BasicBlock *Next = decide(*Block.getTerminator())) {
      Arrivals[Next].insert(&Block);
      return;
    }
    for (const BasicBlock *Next : successors(&Block))
      Arrivals[Next].insert(&Block);
    // An open exit leaves what its loops compute open too.
    for (const Loop *L = Loops.getLoopFor(&Block);
         L && L->isLoopExiting(&Block); L = L->getParentLoop())
      OpenExits[L].insert(&Block);
    if (!Loops.getLoopFor(&Block) ||
        !Loops.getLoopFor(&Block)->isLoopExiting(&Block))
      Notes.branch(Block);
  }

  void runLoop(const Loop &L, Share S) {
    const LoopControl &Control = Controls.at(&L);
    LoopControl::Course C = Control.survey(Values, Members[&L]);
    for (auto [Counter, Start] : zip(Control.Counters, C.Starts))
      Values.set(*Counter, Start);

    bool Ended;
    if (Control.Uniform)
      Ended = runUniform(L, C, S);
    else if (C.Trips > S.Budget && C.Trips > uint64_t{AssumedBound})
      Ended = runSampled(L, C, S);
    else
      Ended = runStepwise(L, C, S);

    Sources Open = std::exchange(OpenExits[&L], {});
    if (Ended)
      for (const BasicBlock *Exit : Open)
        Notes.branch(*Exit);
    else
      abandon(L);
    if (!Ended || !Open.empty())
      for (const BasicBlock *Block : L.blocks())
        Values.forget(*Block);
  }

  /// Returns whether the loop is left for certain.
  bool iterate(const Loop &L, Share S) {
    walk(&L, S);
    return !arrive(*L.getHeader());
  }

  bool iterateAt(const Loop &L, const LoopControl::Course &C,
                 uint64_t Iteration, Share S) {
    Controls.at(&L).enter(Values, C, Iteration);
    return iterate(L, S);
  }

  bool runUniform(const Loop &L, const LoopControl::Course &C, Share S) {
    // With its only test at the bottom, the last iteration is like any other.
    if (C.Trips && L.getExitingBlock() == L.getLoopLatch())
      return iterateAt(L, C, *C.Trips - 1, S.times(*C.Trips));
    if (iterate(L, S))
      return true;
    if (!C.Trips)
      return iterate(L, S.times(AssumedBound - 1));
    if (*C.Trips > 2)
      iterateAt(L, C, 1, S.times(*C.Trips - 2));
    return iterateAt(L, C, *C.Trips - 1, S);
  }

  /// Walks the middle iteration of each of a few equal stretches.
  bool runSampled(const Loop &L, const LoopControl::Course &C, Share S) {
    Notes.sampled(L);
    uint64_t Samples = std::clamp<uint64_t>(S.Budget / 16, 8, 4096);
    uint64_t Last = *C.Trips - 1;
    uint64_t Stretch = divideCeil(Last, Samples) | 1;
    for (uint64_t First = 0; First < Last; First += Stretch) {
      uint64_t Length = std::min(Stretch, Last - First);
      if (iterateAt(L, C, First + Length / 2, S.times(Length, Samples)))
        return true;
    }
    return iterateAt(L, C, Last, S.times(1, Samples));
  }

  bool runStepwise(const Loop &L, const LoopControl::Course &C, Share S) {
    Share Each = S.times(1, C.Trips.value_or(AssumedBound));
    uint64_t Limit = std::max<uint64_t>(S.Budget, AssumedBound);
    for (uint64_t Done = 0; Done < Limit; ++Done) {
      if (!C.Trips && Done >= AssumedBound && !OpenExits[&L].empty())
        return false;
      if (iterate(L, Each))
        return true;
    }
    Notes.cutShort(L, Limit);
    return false;
  }

  /// Leaves a loop whose end is not known, by every exit.
  void abandon(const Loop &L) {
    Notes.trips(L);
    SmallVector<Loop::Edge> Exits;
    L.getExitEdges(Exits);
    for (auto [From, To] : Exits)
      Arrivals[To].insert(From);
  }

  Function &F;
  const Factors &Summed;
  bool FallsBack;
  DominatorTree Dominators;
  LoopInfo Loops;
  ControlValues Values;
  Assumptions Notes;
  /// A loop's own blocks and its inner loops' headers, in running order.
  std::map<const Loop *, std::vector<const BasicBlock *>> Members;
  std::map<const Loop *, LoopControl> Controls;
  DenseMap<const BasicBlock *, Sources> Arrivals;
  DenseMap<const Loop *, Sources> OpenExits;
  DenseMap<const BasicBlock *, uint64_t> Runs;
  DenseMap<const BasicBlock *, SmallVector<const Instruction *>> SummedIn;
  DenseMap<const Instruction *, uint64_t> Sums;
};

SmallVector<AllocaInst *> scalarLocals(Function &F) {
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->getAllocatedType()->isIntOrPtrTy() &&
        isAllocaPromotable(Local))
      Locals.push_back(Local);
  return Locals;
}

} // namespace

BlockRuns countBlockRuns(Function &F, const ParameterValues &Parameters,
                         const Factors &Summed, Viewpoint From) {
  if (scalarLocals(F).empty())
    return Walker(F, Parameters, Summed, From).run();

  // Unoptimized code keeps its counters in memory. Follow them in a copy.
  ValueToValueMapTy Copies;
  Function *Copy = CloneFunction(&F, Copies);
  DominatorTree Dominators(*Copy);
  PromoteMemToReg(scalarLocals(*Copy), Dominators);
  auto CopyOf = [&](const Instruction *I) {
    return cast<Instruction>(Copies[I]);
  };
  Factors SummedInCopy;
  for (const auto &[I, Own] : Summed)
    for (Value *Factor : Own)
      SummedInCopy[CopyOf(I)].push_back(
          isa<Constant>(Factor) ? Factor : &*Copies[Factor]);
  BlockRuns InCopy = Walker(*Copy, Parameters, SummedInCopy, From).run();
  BlockRuns Result;
  for (const Instruction *I : make_first_range(Summed))
    Result.Sums[I] = InCopy.Sums.lookup(CopyOf(I));
  Result.Assumed = std::move(InCopy.Assumed);
  for (const BasicBlock &Block : F)
    Result.Runs[&Block] = InCopy.Runs.lookup(cast<BasicBlock>(Copies[&Block]));
  Copy->eraseFromParent();
  return Result;
}

} // namespace matlens
