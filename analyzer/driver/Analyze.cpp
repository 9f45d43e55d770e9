#include "analyzer/driver/Analyze.h"

#include "analyzer/count/Describe.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Targets.h"
#include "analyzer/report/Json.h"
#include "analyzer/report/Paths.h"
#include "lowering/graph/Place.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace matlens {
namespace {

/// By symbol, by full name, or by name without the parameter list.
bool isSelected(const report::Function &F, ArrayRef<std::string> Globs) {

  return Globs.empty() || any_of(Globs, [&](const std::string &Text) {
           GlobPattern Glob = cantFail(GlobPattern::create(Text));
           return Text == F.Name || Glob.match(F.Symbol) ||
                  Glob.match(F.Name) || Glob.match(shortName(F.Symbol));
         });
}

report::Function describeFunction(const Function &F) {
  report::Location Where = locationOf(F);
  report::Function Out{demangle(F.getName()), F.getName().str(), Where.File,
                       Where.Line};
  SourceInfo Source(F);
  for (const Argument &Parameter : F.args())
    Out.Parameters.push_back(Source.nameOf(Parameter));
  return Out;
}

Expected<report::Report> analyzeCode(const MemoryBuffer &File,
                                     const Request &Asked) {
  LLVMContext Context;
  Expected<Input> In = loadInput(File, Asked.Input, Context);
  if (!In)
    return In.takeError();
  report::Report Out{
      MATLENS_VERSION, LLVM_VERSION_STRING, {File.getBufferIdentifier().str()}};
  for (Function &F : *In->Code) {
    if (F.isDeclaration())
      continue;
    if (!F.hasName())
      F.setName("unnamed");
    if (report::Function Described = describeFunction(F);
        isSelected(Described, Asked.Functions))
      Out.Functions.push_back(std::move(Described));
  }
  if (Error Failed = addLowerings(*In, Asked, Out.Functions))
    return Failed;
  erase_if(Out.Functions,
           [](const report::Function &F) { return F.Lowerings.empty(); });
  return Out;
}

Expected<report::Report>
readSavedReport(StringRef Text, const std::string &Path, const Request &Asked) {
  if (Asked.Verify)
    return errorAt({Path}, "a saved report has no code to run");
  std::variant<report::Report, std::string> Saved = report::fromJson(Text);
  if (auto *Problem = std::get_if<std::string>(&Saved))
    return errorAt({Path}, *Problem);
  auto &Out = std::get<report::Report>(Saved);
  erase_if(Out.Functions, [&](const report::Function &F) {
    return !isSelected(F, Asked.Functions);
  });
  return std::move(Out);
}

} // namespace

Expected<report::Report> analyze(const std::string &Path,
                                 const Request &Asked) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  std::string Name = (*File)->getBufferIdentifier().str();
  if (isSavedReport(**File))
    return readSavedReport((*File)->getBuffer(), Name, Asked);
  Expected<report::Report> Out =
      isolateReport(Name + ": error: cannot process it",
                    [&] { return analyzeCode(**File, Asked); });
  if (Out)
    report::makePathsRelative(*Out, Asked.Root);
  return Out;
}

} // namespace matlens
