#include "tests/property/Engine.h"

#include "analyzer/count/Count.h"

#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"

using namespace llvm;

namespace matlens::property {
namespace {

/// The CPU is left to each function's attributes.
std::unique_ptr<TargetMachine> machineFor(const Triple &T) {
  std::string Unknown;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(T, Unknown)
          ->createTargetMachine(T, "", "", {}, std::nullopt));
}

struct Analyses {
  explicit Analyses(const Module &M)
      : Machine(machineFor(M.getTargetTriple())), Builder(Machine.get()) {
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  std::unique_ptr<TargetMachine> Machine;
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
};

} // namespace

Expected<report::Lowering> lowerWithEngine(Function &F, const Program &P) {
  Analyses All(*F.getParent());
  return lowerAndCount(F, All.Functions, P.Lowering, P.Parameters);
}

void lowerWithLLVM(Function &F) {
  Analyses All(*F.getParent());
  LowerMatrixIntrinsicsPass().run(F, All.Functions);
}

} // namespace matlens::property
