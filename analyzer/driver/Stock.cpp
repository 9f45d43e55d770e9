#include "analyzer/driver/Stock.h"

#include "analyzer/count/Count.h"
#include "analyzer/count/Describe.h"
#include "analyzer/count/Scenario.h"
#include "analyzer/count/Surroundings.h"
#include "analyzer/driver/Request.h"
#include "analyzer/pass/LlvmPass.h"
#include "lowering/graph/Operations.h"
#include "lowering/graph/Tags.h"
#include "lowering/raise/intrinsics/Build.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace matlens {
namespace {

bool touchesVectorsOrMemory(const Instruction &I) {
  return isa<LoadInst, StoreInst, MemCpyInst>(I) ||
         (!isa<PHINode>(I) && canBeMatrix(I.getType())) ||
         !matrixOperands(I).empty() || I.getType()->isFloatingPointTy();
}

/// The pass knows nothing of tags, but gives new code the location of what it
/// replaces. So each node's instruction gets a location that spells its id.
class Tracer {
public:
  Tracer(Function &F, const Graph &G) : F(F) {
    for (Instruction &I : instructions(F))
      Originals.push_back({&I, I.getDebugLoc()});
    DIBuilder Debug(*F.getParent());
    DIFile *File = Debug.createFile("nodes", "");
    Debug.createCompileUnit(dwarf::DW_LANG_C, File, "", false, "", 0);
    Scope = Debug.createFunction(
        File, "nodes", "", File, 0,
        Debug.createSubroutineType(Debug.getOrCreateTypeArray({})), 0,
        DINode::FlagZero, DISubprogram::SPFlagDefinition);
    for (Instruction *I : G.Replaced)
      I->setDebugLoc(
          DILocation::get(F.getContext(), tagOf(*I)->Node, 0, Scope));
  }

  void tagNewCode(report::Lowering &Out) {
    SmallPtrSet<const Value *, 32> Old;
    for (auto &[Handle, Location] : Originals)
      if (Handle) {
        Old.insert(Handle);
        cast<Instruction>(Handle)->setDebugLoc(Location);
      }
    NodeId Node = 0;
    for (Instruction &I : instructions(F)) {
      if (Old.contains(&I))
        continue;
      if (const DILocation *At = I.getDebugLoc(); At && At->getScope() == Scope)
        Node = At->getLine();
      // The pass's only branches and block copies are those of its alias check.
      auto *Branch = dyn_cast<BranchInst>(&I);
      if (isa<MemCpyInst>(I) || (Branch && Branch->isConditional()))
        setTag(I, {.Node = Node, .OnOverlap = true});
      else if (touchesVectorsOrMemory(I))
        setTag(I, {Node});
      report::Node &Owner = Out.Nodes[Node];
      Owner.Exposed |= Owner.Op == "transpose" && isa<InsertElementInst>(I);
    }
  }

private:
  Function &F;
  DISubprogram *Scope;
  std::vector<std::pair<WeakVH, DebugLoc>> Originals;
};

void runPass(Function &F, FunctionAnalysisManager &FAM, const Options &Opts) {
  prepareForStockPass(F, Opts);
  runLlvmPass(F, FAM, Opts.Order);
}

Error checkOutput(const Function &F) {
  std::string Complaint;
  raw_string_ostream OS(Complaint);
  if (verifyFunction(F, &OS))
    return createStringError("LLVM's pass leaves invalid IR: " +
                             StringRef(Complaint).split('\n').first);
  if (any_of(instructions(F), isMatrixIntrinsic))
    return createStringError("LLVM's pass leaves a matrix intrinsic unlowered");
  return Error::success();
}

} // namespace

void prepareForStockPass(Function &F, const Options &Opts) {
  setLayoutOfLlvm(Opts.Order);
  if (!Opts.Contract && !Opts.Reassoc)
    return;
  ShapeMap Matrices = findMatrices(F, Opts.Order);
  for (Instruction &I : instructions(F))
    if (isa<FPMathOperator>(I) && Matrices.contains(&I)) {
      I.setHasAllowContract(I.hasAllowContract() || Opts.Contract);
      I.setHasAllowReassoc(I.hasAllowReassoc() || Opts.Reassoc);
    }
}

Error runStockPass(Function &F, FunctionAnalysisManager &FAM,
                   const Options &Opts) {
  runPass(F, FAM, Opts);
  return checkOutput(F);
}

Expected<report::Lowering> runStockPassAndCount(Function &F,
                                                FunctionAnalysisManager &FAM,
                                                const Options &Opts,
                                                const CountedCall &Call) {
  removeTags(F);
  Expected<Graph> G = buildGraph(F, findMatrices(F, Opts.Order), Opts);
  if (!G)
    return G.takeError();
  SourceInfo Source(F);
  tagOriginals(*G, 0);
  Machine Cpu = describeMachine(F, FAM.getResult<TargetIRAnalysis>(F), Opts);
  addSurroundings(F, *G, Source, Cpu);
  report::Lowering Out{.Target = std::string(StockTarget),
                       .Layout = std::string(nameOf(Opts.Order))};
  describeGraph(F, *G, Source, Call.Inputs.Whose, Out);
  if (G->Nodes.empty()) {
    countFunction(F, Cpu, Call, Out);
    return Out;
  }

  BlockRuns Blocks = countBlockRuns(F, Call);
  for (auto [N, Described] : zip(G->Nodes, Out.Nodes))
    if (N.Kind == Op::Multiply)
      Described.Cost = report::Counts{.Macs = N.Size.size()} *
                       G->depth(N).Fixed * Blocks.Runs.lookup(N.block());

  Tracer Trace(F, *G);
  runPass(F, FAM, Opts);
  Trace.tagNewCode(Out);
  countFunction(F, Cpu, Call, Out);
  // The tracer's locations would not pass the verifier.
  stripDebugInfo(F);
  if (Error Invalid = checkOutput(F))
    return Invalid;
  return Out;
}

} // namespace matlens
