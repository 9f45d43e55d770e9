#include "lowering/Lower.h"

#include "lowering/Emit.h"
#include "lowering/Inspect.h"
#include "lowering/graph/OptOut.h"
#include "lowering/graph/Rewrites.h"
#include "lowering/graph/SourceInfo.h"
#include "lowering/raise/intrinsics/Build.h"
#include "lowering/raise/intrinsics/Validate.h"
#include "lowering/schedule/Explain.h"
#include "lowering/schedule/Planner.h"
#include "lowering/units/Units.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace matlens {

/// Removes unreachable blocks, gives each `invoke` of a vector an edge of its
/// own to put code on, and gathers the static allocas at the top.
static void prepareForLowering(Function &F) {
  EliminateUnreachableBlocks(F);
  for (BasicBlock &Block : F)
    if (auto *Call = dyn_cast<InvokeInst>(Block.getTerminator());
        Call && Call->getType()->isVectorTy() && !SplitCriticalEdge(Call, 0))
      FoldSingleEntryPHINodes(Call->getNormalDest());

  // A new loop in the entry block would make the allocas after it dynamic.
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock::iterator Top = Entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(make_range(Top, Entry.end())))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Local->moveBefore(Top);
}

static Coverage coverage(Target Goal, const UnitChoices &Units,
                         std::vector<Decision> &Refusals) {
  if (!hasUnit(Goal))
    return Coverage::All;
  if (Units.empty() && Refusals.empty())
    Refusals.push_back({DecisionKind::Unit, false,
                        "the function has no matrix product for the unit"});
  if (Refusals.empty())
    return Coverage::All;
  return Units.empty() || isSpirv(Goal) ? Coverage::None : Coverage::Some;
}

/// Code that was written for a unit or a device is as its author lowered it.
static bool raisesLoops(Function &F, FunctionAnalysisManager &FAM,
                        const Options &Opts) {
  return Opts.RaiseLoops && !F.getParent()->getTargetTriple().isSPIROrSPIRV() &&
         !usesAmx(F) && hasLoopNests(F, FAM);
}

bool hasWork(Function &F, FunctionAnalysisManager &FAM, const Options &Opts) {
  return hasMatrixCode(F) || raisesLoops(F, FAM, Opts);
}

namespace {

/// The stages between a function and its plan.
class Stages {
public:
  Stages(Function &F, FunctionAnalysisManager &FAM, const Options &Opts)
      : F(F), FAM(FAM), Opts(Opts),
        Cpu(describeMachine(F, FAM.getResult<TargetIRAnalysis>(F), Opts)) {}

  Expected<PlannedFunction> run() {
    if (hasOptedOutMatrixCode(F))
      return leaveToLlvm();
    if (!hasWork(F, FAM, Opts))
      return leaveAsItIs();
    if (Error Broken = raise())
      return Broken;
    rewrite();
    if (G.Nodes.empty() && !Decisions.empty())
      return finish(hasUnit(Opts.Goal) ? Coverage::None : Coverage::All);
    if (Error Broken = inspect(Stage::Rewrites, F, Opts, G))
      return Broken;
    return schedule();
  }

private:
  PlannedFunction leaveToLlvm() {
    Decisions.push_back(
        {DecisionKind::Target, false,
         "it has matrix code that is annotated with matlens-off, so LLVM's "
         "own pass lowers it"});
    return finish(Coverage::None);
  }

  PlannedFunction leaveAsItIs() {
    // Code that was written for a unit is as its author lowered it.
    bool IsLowered =
        usesAmx(F) || F.getParent()->getTargetTriple().isSPIROrSPIRV();
    return finish(IsLowered ? Coverage::All
                            : coverage(Opts.Goal, {}, Decisions));
  }

  /// Both front ends.
  Error raise() {
    // In device code of the user's, each lane has matrices of its own.
    if (!isSpirv(Opts.Goal))
      Cpu.Subgroup = 0;
    prepareForLowering(F);
    FAM.invalidate(F, PreservedAnalyses::none());
    bool HasNests = raisesLoops(F, FAM, Opts);
    if (HasNests) {
      simplifyNests(F, FAM);
      FAM.invalidate(F, PreservedAnalyses::none());
    }
    if (Error Broken =
            buildGraph(F, findMatrices(F, Opts.Order, isSpirv(Opts.Goal)), Opts)
                .moveInto(G))
      return Broken;
    if (HasNests)
      Loops = RaisedLoops(F, FAM, Opts, G, Decisions);
    return inspect(Stage::Graph, F, Opts, G);
  }

  void rewrite() {
    // Other brackets would take from a unit the operands that it was asked for.
    if (!hasUnit(Opts.Goal) && !Opts.Narrow)
      reorderChains(G, Cpu.VectorBits, Decisions);
    forwardStores(G, Decisions);
    moveTransposes(G, Cpu.VectorBits, Decisions);
    contractMultiplyAdds(G);
    settleStatements(G);
  }

  Expected<PlannedFunction> schedule() {
    if (widenVectors(F, G, Opts, Cpu))
      Decisions.push_back(
          {DecisionKind::Target, true,
           "the products use 512-bit registers, where LLVM would keep to 256; "
           "-mprefer-vector-width=256 or --vector-bits 256 forbids that"});
    Cpu.Units = allUnits();
    Cpu.HasUnitCode = usesAmx(F);
    Cpu.HasHeap = mayAllocate(F, FAM.getResult<TargetLibraryAnalysis>(F), Opts);

    std::vector<Decision> Refusals;
    UnitChoices Units = chooseUnits(G, Opts, Cpu, Decisions, Refusals);
    Coverage Taken = coverage(Opts.Goal, Units, Refusals);
    if (Taken == Coverage::None && isSpirv(Opts.Goal)) {
      Decisions = std::move(Refusals);
      return finish(Taken);
    }
    Decisions.insert(Decisions.begin(), Refusals.begin(), Refusals.end());

    MemorySafety Memory(F, FAM.getResult<AAManager>(F));
    size_t Earlier = Decisions.size();
    Plan Chosen = makePlan(G, Opts, Cpu, Memory, Units, Decisions);
    if (fuseNestsThatOutgrowStack(G, Chosen)) {
      Decisions.resize(Earlier);
      Chosen = makePlan(G, Opts, Cpu, Memory, Units, Decisions);
    }
    if (Error Broken = inspect(Stage::Plan, F, Opts, G, &Chosen))
      return Broken;
    explainPlan(G, Chosen, SourceInfo(F), Decisions);
    return PlannedFunction{std::move(G), std::move(Chosen),
                           std::move(Decisions), Taken, std::move(Loops)};
  }

  /// With nothing to emit.
  PlannedFunction finish(Coverage Taken) {
    return {std::move(G), {Cpu}, std::move(Decisions), Taken, std::move(Loops)};
  }

  Function &F;
  FunctionAnalysisManager &FAM;
  const Options &Opts;
  Machine Cpu;
  Graph G{.Order = Opts.Order};
  RaisedLoops Loops;
  std::vector<Decision> Decisions;
};

} // namespace

Expected<PlannedFunction>
planLowering(Function &F, FunctionAnalysisManager &FAM, const Options &Opts) {
  if (Error Invalid = validateMatrixCode(F))
    return Invalid;
  if (Opts.RaiseLoops)
    releaseNests(F);
  return Stages(F, FAM, Opts).run();
}

void emitGuards(PlannedFunction &Planned) {
  Planned.Loops.addGuards(Planned.Expressions);
  for (Region &R : Planned.Chosen.Regions)
    R.takeSizesFrom(Planned.Expressions[R.Root]);
}

void emitLowering(Function &F, PlannedFunction &Planned) {
  if (!Planned.Chosen.Regions.empty())
    emitGuards(Planned);
  emitPlan(F, Planned.Expressions, Planned.Chosen);
}

Error lower(Function &F, FunctionAnalysisManager &FAM, const Options &Opts) {
  Expected<PlannedFunction> Planned = planLowering(F, FAM, Opts);
  if (!Planned)
    return Planned.takeError();
  emitLowering(F, *Planned);
  FAM.invalidate(F, PreservedAnalyses::none());
  return Error::success();
}

} // namespace matlens
