#include "analyzer/driver/Analyze.h"

#include "analyzer/count/Describe.h"
#include "analyzer/driver/Advice.h"
#include "analyzer/driver/Measure.h"
#include "analyzer/driver/StockFusion.h"
#include "analyzer/driver/Targets.h"
#include "analyzer/support/Symbols.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"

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

/// A function may be inlined for one target, and remain for another.
std::vector<report::Function> listFunctions(Inputs &All, const Request &Asked) {
  std::vector<report::Function> Functions;
  StringSet<> Seen;
  for (const std::string &Name : Asked.Targets)
    for (const Function &F : *All.of(Name).Code)
      if (!F.isDeclaration() && Seen.insert(F.getName()).second &&
          isSelected(F.getName(), Asked.Functions))
        Functions.push_back(describeFunction(F));
  return Functions;
}

} // namespace

Expected<report::Report> analyze(const MemoryBuffer &File, Request Asked) {
  LLVMContext Context;
  Expected<Input> Read = readForRequest(File, Asked, Context);
  if (!Read)
    return Read.takeError();
  Expected<Inputs> All = Inputs::prepare(std::move(*Read), Asked);
  if (!All)
    return All.takeError();
  report::Report Out{MATLENS_VERSION,
                     LLVM_VERSION_STRING,
                     {File.getBufferIdentifier().str()},
                     listFunctions(*All, Asked)};
  if (Asked.Bench && Asked.Bench->Tune)
    for (report::Function &F : Out.Functions)
      tune(All->of(nameOf(Target::Auto)), Asked, F);
  for (const std::string &Name : Asked.Targets)
    if (Error Failed = addLowerings(All->of(Name), Asked, Name, Out.Functions))
      return Failed;
  erase_if(Out.Functions,
           [](const report::Function &F) { return F.Lowerings.empty(); });
  for (report::Function &F : Out.Functions)
    for (report::Lowering &L : F.Lowerings) {
      append_range(L.Warnings, All->of(L.Target).Warnings);
      L.Sizes = Asked.Settings;
      std::erase_if(L.Sizes, [&](const auto &Size) {
        return !is_contained(F.Parameters, Size.first);
      });
      for (report::Lowering &Narrowed : L.IfNarrowed)
        Narrowed.Sizes = L.Sizes;
      if (L.Target == StockTarget)
        explainStockFusion(L);
      if (Asked.Verify && L.isDeclined() && !L.Verified)
        L.Verified = {.Reason = L.whyDeclined()};
    }
  for (report::Function &F : Out.Functions) {
    if (Asked.Estimate || Asked.Advise || Asked.Bench)
      addEstimates(*All, Asked, F);
    if (Asked.Advise)
      addAdvice(*All, Asked, F);
  }
  return Out;
}

} // namespace matlens
