// Puts the pass into clang's and opt's pipelines, ahead of LLVM's own.

#include "analyzer/pass/LlvmPass.h"
#include "analyzer/pass/PassOptions.h"
#include "analyzer/plugin/Pass.h"
#include "lowering/Outline.h"
#include "lowering/Placement.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace matlens {
namespace {

cl::list<std::string> GivenOptions(
    "matlens",
    cl::desc("Options of the matlens pass, such as target=tiles;contract"));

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
  Options Opts = startingOptions(InPlugin);
  Opts.Order = layoutOfLlvm();
  for (const std::string &Text : GivenOptions)
    if (Error Invalid = parsePassOptions(Text, Opts))
      return Invalid;
  if (Error Invalid = parsePassOptions(Own, Opts))
    return Invalid;
  return Opts;
}

struct OutlineKernels : PassInfoMixin<OutlineKernels> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    return outlineKernels(M) ? PreservedAnalyses::none()
                             : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

void addToPipeline(ModulePassManager &Passes) {
  Expected<Options> Opts = optionsWith("");
  if (!Opts)
    return Passes.addPass(ReportError{.Message = toString(Opts.takeError())});
  Passes.addPass(createModuleToFunctionPassAdaptor(LoweringPass(*Opts)));
  Passes.addPass(OutlineKernels());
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
  placeEngine(Builder, addToPipeline);
  prepareForEngine(Builder, [] {
    std::optional<Options> Opts = expectedToOptional(optionsWith(""));
    return Opts && Opts->RaiseLoops;
  });
  Builder.registerPipelineParsingCallback(addByName);
}

} // namespace
} // namespace matlens

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "matlens", MATLENS_VERSION,
          matlens::registerCallbacks};
}
