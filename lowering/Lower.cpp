#include "lowering/Lower.h"

#include "lowering/graph/Build.h"
#include "lowering/graph/Rewrites.h"
#include "lowering/graph/SourceInfo.h"
#include "lowering/graph/Validate.h"
#include "lowering/plan/Explain.h"
#include "lowering/plan/Planner.h"
#include "lowering/targets/Emit.h"

#include "llvm/Analysis/AliasAnalysis.h"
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

Expected<PlannedFunction>
planLowering(Function &F, FunctionAnalysisManager &FAM, const Options &Opts) {
  if (Error Invalid = validateMatrixCode(F))
    return Invalid;
  Machine Cpu = describeMachine(F, FAM.getResult<TargetIRAnalysis>(F), Opts);
  if (!hasMatrixCode(F))
    return PlannedFunction{.Expressions = {.Order = Opts.Order},
                           .Chosen = {.Cpu = Cpu}};
  prepareForLowering(F);
  FAM.invalidate(F, PreservedAnalyses::none());

  Expected<Graph> G = buildGraph(F, findMatrices(F, Opts.Order), Opts);
  if (!G)
    return G.takeError();
  std::vector<Decision> Decisions;
  moveTransposes(*G, Cpu.VectorBits, Decisions);
  contractMultiplyAdds(*G);

  MemorySafety Memory(F, FAM.getResult<AAManager>(F));
  Plan Chosen = makePlan(*G, Opts, Cpu, Memory, Decisions);
  explainPlan(*G, Chosen, SourceInfo(F), Decisions);
  return PlannedFunction{std::move(*G), std::move(Chosen),
                         std::move(Decisions)};
}

void emitLowering(Function &F, const PlannedFunction &Planned) {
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
