#include "analyzer/count/walk/Program.h"

#include "analyzer/count/Instructions.h"
#include "analyzer/count/walk/Translator.h"
#include "lowering/graph/Tags.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace matlens::walk {
namespace {

/// A side of a branch is unlikely if the other weighs this many times more.
constexpr uint64_t UnlikelyRatio = 1000;

const Value *conditionOf(const Instruction &Terminator) {
  if (auto *Branch = dyn_cast<BranchInst>(&Terminator))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  return Switch ? Switch->getCondition() : nullptr;
}

std::optional<unsigned> likelySide(const Instruction &Terminator) {
  uint64_t First = 0, Second = 0;
  if (!isa<BranchInst>(Terminator) ||
      !extractBranchWeights(Terminator, First, Second) ||
      std::min(First, Second) * UnlikelyRatio > std::max(First, Second))
    return std::nullopt;
  return Second > First;
}

std::optional<int64_t> constantStepOf(const PHINode &Phi, const llvm::Loop &L) {
  using namespace PatternMatch;
  if (!L.getLoopLatch() || !Phi.getType()->isIntOrPtrTy())
    return std::nullopt;
  const Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  if (const APInt *Added; match(Next, m_Add(m_Specific(&Phi), m_APInt(Added))))
    return Added->getSExtValue();
  if (!Phi.getType()->isPointerTy())
    return std::nullopt;
  const DataLayout &DL = Phi.getDataLayout();
  APInt Bytes(DL.getIndexTypeSizeInBits(Phi.getType()), 0);
  if (Next->stripAndAccumulateConstantOffsets(DL, Bytes, true) == &Phi)
    return Bytes.getSExtValue();
  return std::nullopt;
}

class ProgramBuilder {
public:
  ProgramBuilder(Program &Out, const LoopInfo &Loops)
      : Out(Out), Loops(Loops), Steps(Out) {}

  void build() {
    listBlocks();
    findLiveBlocks();
    for (const Argument &A : Out.Source.args()) {
      Steps.need(&A);
      Out.Parameters.push_back(Steps.slotOf(&A));
    }
    for (Block &B : Out.Blocks)
      chooseEdges(B);
    Out.Counters = Out.Blocks.size();
    for (Block &B : Out.Blocks)
      translate(B);
    for (const auto &[Source, Id] : LoopIds)
      if (Source)
        describe(*Source, Out.Loops[Id]);
    for (Loop &L : Out.Loops)
      if (L.Profiled)
        L.EntryCounter = Out.Counters++;
    findResults();
  }

private:
  void listBlocks() {
    Out.Loops.emplace_back();
    for (const llvm::Loop *L : Loops.getLoopsInPreorder()) {
      LoopIds[L] = Out.Loops.size();
      Out.Loops.emplace_back();
      for (const llvm::Loop *Around = L; Around;
           Around = Around->getParentLoop())
        Out.Loops[LoopIds[Around]].End = Out.Loops.size();
    }
    Out.Loops[0].End = Out.Loops.size();
    for (const BasicBlock *Source : ReversePostOrderTraversal(&Out.Source)) {
      BlockIds[Source] = Out.Blocks.size();
      Block &B = Out.Blocks.emplace_back(
          Block{Source, LoopIds.lookup(Loops.getLoopFor(Source))});
      for (const Instruction &I : *Source) {
        ++B.Size;
        if (Out.Data.contains(I))
          B.Work += elementsOfWork(I);
      }
    }
  }

  /// A block that leads neither to a return nor to a loop over data is on the
  /// way to an abort or a throw.
  void findLiveBlocks() {
    SmallVector<const BasicBlock *> Pending;
    for (const Block &B : Out.Blocks)
      if (isa<ReturnInst>(B.Source->getTerminator()) || (B.Loop && B.Work))
        Pending.push_back(B.Source);
    while (!Pending.empty())
      if (const BasicBlock *Next = Pending.pop_back_val();
          Live.insert(Next).second && !Next->isEHPad())
        append_range(Pending, predecessors(Next));
  }

  bool isLive(const BasicBlock *From, const BasicBlock *To) {
    if (Live.contains(To))
      return true;
    // A loop has to end, even if all that follows it is `exit`.
    const llvm::Loop *L = Loops.getLoopFor(From);
    if (!L || L->contains(To))
      return false;
    SmallVector<BasicBlock *> Exits;
    L->getExitBlocks(Exits);
    return none_of(Exits, [&](auto *Exit) { return Live.contains(Exit); }) &&
           (From == L->getHeader() || L->isLoopLatch(From));
  }

  void chooseEdges(Block &B) {
    const Instruction &Last = *B.Source->getTerminator();
    const llvm::Loop *Around = Loops.getLoopFor(B.Source);
    bool HasLiveSide = any_of(successors(&Last), [&](const BasicBlock *To) {
      return !To->isEHPad() && Live.contains(To);
    });
    for (auto [Number, To] : enumerate(successors(&Last))) {
      const llvm::Loop *Target = Loops.getLoopFor(To);
      bool GoesBack = BlockIds[To] <= BlockIds[B.Source];
      if (GoesBack && !(Loops.isLoopHeader(To) && Target->contains(B.Source)))
        B.ClosesCycle = true;
      else if (!To->isEHPad() && (!HasLiveSide || isLive(B.Source, To)))
        B.Edges.push_back({BlockIds[To]});
      else
        continue;
      if (auto *Switch = dyn_cast<SwitchInst>(&Last);
          Switch && Number > 0 && !B.Edges.empty() &&
          B.Edges.back().To == BlockIds[To])
        B.Edges.back().Case = (Switch->case_begin() + (Number - 1))
                                  ->getCaseValue()
                                  ->getValue()
                                  .sextOrTrunc(64)
                                  .getSExtValue();
    }
    if (B.Edges.empty())
      B.Edges.emplace_back();
    for (const Instruction &I : *B.Source)
      Steps.needEffectsOf(I);
    if (const Value *Result = resultOf(B))
      Steps.need(Result);

    const Value *Condition = conditionOf(Last);
    if (!Condition || B.Edges.size() == 1)
      return;
    Steps.need(Condition);
    B.Condition = Steps.slotOf(Condition);
    B.IsSwitch = isa<SwitchInst>(Last);
    B.IsGuard = tagOf(Last).value_or(Tag()).Fallback;
    if (!Around || !Around->isLoopExiting(B.Source))
      weighEdges(B);
    else if (B.Source != Around->getLoopLatch() || B.IsSwitch)
      Steps.markExitTest(Condition, Step::Exit);
    else
      Steps.markExitTest(Condition, Around->contains(Last.getSuccessor(0))
                                        ? Step::LatchGoesOnIfTrue
                                        : Step::LatchGoesOnIfFalse);
  }

  void weighEdges(Block &B) {
    SmallVector<const BasicBlock *, 2> Sides;
    for (const Edge &E : B.Edges)
      Sides.push_back(Out.Blocks[E.To].Source);
    SmallVector<double, 2> Shares = sharesOf(*B.Source, Sides);
    B.IsProfiled = !Shares.empty();
    if (!B.IsProfiled)
      B.Likely = likelySide(*B.Source->getTerminator());
    for (auto [Share, E] : zip_first(Shares, B.Edges))
      E.Share = Share;
  }

  static const Value *resultOf(const Block &B) {
    auto *Return = dyn_cast<ReturnInst>(B.Source->getTerminator());
    const Value *Result = Return ? Return->getReturnValue() : nullptr;
    return Result && !Result->getType()->isFloatingPointTy() ? Result : nullptr;
  }

  void appendSlots(SmallVectorImpl<Slot> &To, const Value *V) const {
    for (unsigned Lane : seq(lanesOf(V->getType())))
      To.push_back(Steps.slotOf(V) + Lane);
  }

  auto phisOf(const BasicBlock &Source) const {
    return make_filter_range(Source.phis(), [this](const PHINode &Phi) {
      return Steps.isNeeded(&Phi);
    });
  }

  void translate(Block &B) {
    for (const PHINode &Phi : phisOf(*B.Source))
      appendSlots(B.Phis, &Phi);
    for (const Instruction &I : *B.Source)
      Steps.translate(I, B.Steps);
    if (const Value *Result = resultOf(B))
      appendSlots(B.Edges[0].Values, Result);
    for (Edge &E : B.Edges)
      if (E.To != Returned)
        for (const PHINode &Phi : phisOf(*Out.Blocks[E.To].Source))
          appendSlots(E.Values, Phi.getIncomingValueForBlock(B.Source));
  }

  void describe(const llvm::Loop &Source, Loop &L) {
    L.Header = BlockIds[Source.getHeader()];
    L.Start = Source.getStartLoc();
    L.Profiled = profileOfLoop(*Out.Source.getParent(), L.Start);
    for (const PHINode &Phi : phisOf(*Source.getHeader()))
      L.Steps.append(lanesOf(Phi.getType()), constantStepOf(Phi, Source));
    L.TestsAtTop = !Source.isRotatedForm();
    for (const BasicBlock *Member : Source.blocks())
      for (auto [Number, E] : enumerate(Out.Blocks[BlockIds[Member]].Edges))
        if (!Out.contains(LoopIds[&Source], E.To) &&
            (!L.WayOut || Member == Source.getLoopLatch()))
          L.WayOut = {BlockIds[Member], Number};
  }

  void findResults() {
    for (const Instruction *I : Steps.needed())
      for (const llvm::Loop *L = Loops.getLoopFor(I->getParent());
           L && any_of(I->users(),
                       [&](const User *U) {
                         return !L->contains(cast<Instruction>(U));
                       });
           L = L->getParentLoop())
        appendSlots(Out.Loops[LoopIds[L]].Results, I);
  }

  Program &Out;
  const LoopInfo &Loops;
  Translator Steps;
  DenseMap<const BasicBlock *, unsigned> BlockIds;
  DenseMap<const llvm::Loop *, unsigned> LoopIds;
  DenseSet<const BasicBlock *> Live;
};

} // namespace

Program::Program(const Function &F) : Source(F) {
  // Neither analysis changes the function.
  DominatorTree Dominators(const_cast<Function &>(F));
  LoopInfo Nests(Dominators);
  Data = DataWork(F, Nests);
  ProgramBuilder(*this, Nests).build();
}

} // namespace matlens::walk
