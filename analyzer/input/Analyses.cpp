#include "analyzer/input/Analyses.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace matlens {

struct Analyses::Managers {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;

  explicit Managers(TargetMachine *Machine) : Builder(Machine) {
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(CallGraphs);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
  }
};

Analyses::Analyses(TargetMachine *Machine)
    : Own(std::make_unique<Managers>(Machine)) {}
Analyses::~Analyses() = default;

FunctionAnalysisManager &Analyses::ofFunctions() { return Own->Functions; }

} // namespace matlens
