// Puts the pass into clang's and opt's pipelines, ahead of LLVM's own.

#include "analyzer/plugin/Pass.h"
#include "lowering/OptOut.h"
#include "lowering/loops/Raise.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace matlens {
namespace {

cl::list<std::string> GivenOptions(
    "matlens",
    cl::desc("Options of the matlens pass, such as target=tiles;contract"));

/// Clang passes -fmatrix-memory-layout on as an option of LLVM's own pass. That
/// option's enum is private; it has Layout's size and values.
Layout layoutOfHost() {
  cl::Option *Given =
      cl::getRegisteredOptions().lookup("matrix-default-layout");
  return Given ? static_cast<cl::opt<Layout> *>(Given)->getValue()
               : Layout::ColumnMajor;
}

/// Stands in for the pass, to fail the compilation with an ordinary message.
struct ReportError : PassInfoMixin<ReportError> {
  std::string Message;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    M.getContext().emitError(Message);
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

Expected<Options> optionsWith(StringRef Own) {
  Options Opts{.Order = layoutOfHost()};
  for (const std::string &Text : GivenOptions)
    if (Error Invalid = parsePassOptions(Text, Opts))
      return Invalid;
  if (Error Invalid = parsePassOptions(Own, Opts))
    return Invalid;
  return Opts;
}

void addToPipeline(ModulePassManager &Passes) {
  if (Expected<Options> Opts = optionsWith(""))
    Passes.addPass(createModuleToFunctionPassAdaptor(LoweringPass(*Opts)));
  else
    Passes.addPass(ReportError{.Message = toString(Opts.takeError())});
}

bool addByName(StringRef Name, FunctionPassManager &Passes,
               ArrayRef<PassBuilder::PipelineElement>) {
  if (!PassBuilder::checkParametrizedPassName(Name, "matlens"))
    return false;
  Expected<Options> Opts =
      PassBuilder::parsePassParameters(optionsWith, Name, "matlens");
  if (!Opts)
    reportFatalUsageError(Opts.takeError());
  Passes.addPass(LoweringPass(*Opts));
  return true;
}

void registerCallbacks(PassBuilder &Builder) {
  // OptimizerEarly comes after inlining. At -O0 it comes after LLVM's own pass.
  Builder.registerOptimizerEarlyEPCallback([](ModulePassManager &Passes,
                                              OptimizationLevel Level,
                                              ThinOrFullLTOPhase) {
    if (Level != OptimizationLevel::O0)
      addToPipeline(Passes);
  });
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level,
         ThinOrFullLTOPhase) {
        if (Level == OptimizationLevel::O0)
          addToPipeline(Passes);
      });
  Builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager &Passes, OptimizationLevel Level) {
        std::optional<Options> Opts = expectedToOptional(optionsWith(""));
        if (Opts && Opts->RaiseLoops && Level != OptimizationLevel::O0)
          keepNestsRolled(Passes);
      });
  markOptOuts(Builder);
  Builder.registerPipelineParsingCallback(addByName);
}

} // namespace
} // namespace matlens

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "matlens", MATLENS_VERSION,
          matlens::registerCallbacks};
}
