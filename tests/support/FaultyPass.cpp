// A pass plugin that miscompiles at the very end of clang's pipeline, for a
// test that `verify` sees the whole compiler's work.

#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace {

struct SubtractInstead : PassInfoMixin<SubtractInstead> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (Function &F : M)
      for (Instruction &I : instructions(F))
        if (I.getOpcode() == Instruction::FAdd)
          I.setOperand(1, IRBuilder<>(&I).CreateFNeg(I.getOperand(1)));
    return PreservedAnalyses::none();
  }
};

void registerCallbacks(PassBuilder &Builder) {
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(SubtractInstead());
      });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty", "1", registerCallbacks};
}
