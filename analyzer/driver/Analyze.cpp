#include "analyzer/driver/Analyze.h"

#include "analyzer/count/Describe.h"
#include "analyzer/driver/Advice.h"
#include "analyzer/driver/Measure.h"
#include "analyzer/driver/StockFusion.h"
#include "analyzer/driver/Targets.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace matlens {
namespace {

report::Function describeFunction(const Function &F) {
  report::Location Where = locationOf(F);
  report::Function Out{demangle(F.getName()), F.getName().str(), Where.File,
                       Where.Line};
  Out.Inline = F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage();
  SourceInfo Source(F);
  for (const Argument &Parameter : F.args())
    Out.Parameters.push_back(Source.nameOf(Parameter));
  return Out;
}

} // namespace

bool isSelected(StringRef Symbol, ArrayRef<std::string> Globs) {
  return Globs.empty() || any_of(Globs, [&](const std::string &Text) {
           GlobPattern Glob = cantFail(GlobPattern::create(Text));
           std::string Name = demangle(Symbol);
           return Text == Name || Glob.match(Symbol) || Glob.match(Name) ||
                  Glob.match(shortName(Symbol));
         });
}

Expected<report::Report> analyze(const MemoryBuffer &File, Request Asked) {
  LLVMContext Context;
  // Only the engine finds matrices in plain loops. Otherwise most files of a
  // project need not be optimized at all.
  InputOptions Opts = Asked.Input;
  Opts.OnlyWithVectors =
      Opts.NoLoops || all_of(Asked.Targets, [](const std::string &Name) {
        return Name == StockTarget;
      });
  Expected<Input> In = loadInput(File, Opts, Context);
  if (!In)
    return In.takeError();
  report::Report Out{
      MATLENS_VERSION, LLVM_VERSION_STRING, {File.getBufferIdentifier().str()}};
  for (Function &F : *In->Code) {
    if (F.isDeclaration())
      continue;
    if (!F.hasName())
      F.setName("unnamed");
    if (isSelected(F.getName(), Asked.Functions))
      Out.Functions.push_back(describeFunction(F));
  }
  if (Asked.Bench && Asked.Bench->Tune)
    for (report::Function &F : Out.Functions)
      tune(*In, Asked, F);
  if (Error Failed = addLowerings(*In, Asked, Out.Functions))
    return Failed;
  erase_if(Out.Functions,
           [](const report::Function &F) { return F.Lowerings.empty(); });
  for (report::Function &F : Out.Functions)
    for (report::Lowering &L : F.Lowerings) {
      if (L.Target == StockTarget)
        explainStockFusion(L);
      if (Asked.Verify && L.isDeclined() && !L.Verified)
        L.Verified = {.Reason = L.whyDeclined()};
    }
  for (report::Function &F : Out.Functions) {
    if (Asked.Estimate || Asked.Advise || Asked.Bench)
      addEstimates(*In, Asked, F);
    if (Asked.Advise)
      addAdvice(*In, Asked, F);
  }
  return Out;
}

} // namespace matlens
