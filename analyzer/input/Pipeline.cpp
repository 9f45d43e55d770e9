#include "analyzer/input/Pipeline.h"

#include "lowering/OptOut.h"
#include "lowering/graph/Place.h"
#include "lowering/loops/Raise.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/ElimAvailExtern.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace matlens {

static PipelineTuningOptions asInClang() {
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  return Tuning;
}

struct Pipeline::State {
  explicit State(TargetMachine *Machine)
      : Machine(Machine),
        Builder(Machine, asInClang(), std::nullopt, &Callbacks) {
    HonourOptNone.registerCallbacks(Callbacks);
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(CallGraphs);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
  }

  TargetMachine *Machine;
  OptNoneInstrumentation HonourOptNone{/*DebugLogging=*/false};
  PassInstrumentationCallbacks Callbacks;
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
};

Pipeline::Pipeline(TargetMachine *Machine)
    : Own(std::make_unique<State>(Machine)) {}
Pipeline::~Pipeline() = default;

FunctionAnalysisManager &Pipeline::analyses() { return Own->Functions; }

void Pipeline::removeUnused(Module &M) { GlobalDCEPass().run(M, Own->Modules); }

static void keepNests(PassBuilder &Builder) {
  Builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager &Passes, OptimizationLevel) {
        keepNestsRolled(Passes);
      });
}

void Pipeline::simplify(Function &F, bool KeepNests) {
  if (KeepNests)
    keepNests(Own->Builder);
  Own->Builder
      .buildFunctionSimplificationPipeline(OptimizationLevel::O2,
                                           ThinOrFullLTOPhase::None)
      .run(F, Own->Functions);
}

void Pipeline::simplify(Module &M, bool KeepNests) {
  markOptOuts(Own->Builder);
  if (KeepNests)
    keepNests(Own->Builder);
  ModulePassManager Passes = Own->Builder.buildModuleSimplificationPipeline(
      OptimizationLevel::O2, ThinOrFullLTOPhase::None);
  Passes.addPass(EliminateAvailableExternallyPass());
  Passes.run(M, Own->Modules);
}

void Pipeline::optimize(Module &M) {
  Own->Functions.clear();
  Own->Builder
      .buildModuleOptimizationPipeline(OptimizationLevel::O2,
                                       ThinOrFullLTOPhase::None)
      .run(M, Own->Modules);
}

Error Pipeline::compile(Module &M, CodeGenFileType Kind,
                        raw_pwrite_stream &OS) {
  optimize(M);
  legacy::PassManager BackEnd;
  BackEnd.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
  if (Own->Machine->addPassesToEmitFile(BackEnd, OS, nullptr, Kind))
    return errorAt({M.getModuleIdentifier()},
                   "LLVM cannot write this kind of file for " +
                       M.getTargetTriple().str());
  BackEnd.run(M);
  return Error::success();
}

} // namespace matlens
