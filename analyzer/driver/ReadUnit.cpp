#include "analyzer/driver/ReadUnit.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/ProjectCode.h"
#include "analyzer/input/remarks/Rebuild.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/report/Json.h"
#include "analyzer/support/JsonFile.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Place.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace matlens {
namespace {

Expected<report::Report> readSaved(const MemoryBuffer &File) {
  std::variant<report::Report, std::string> Saved =
      report::fromJson(File.getBuffer());
  if (auto *Problem = std::get_if<std::string>(&Saved))
    return errorAt({File.getBufferIdentifier().str()}, *Problem);
  auto &Out = std::get<report::Report>(Saved);
  for (const std::string &Input : Out.Failed)
    errs() << File.getBufferIdentifier()
           << ": error: the report is incomplete: " << Input << " failed\n";
  return std::move(Out);
}

/// The file of a unity build is nothing that the user wrote.
void reportByMembers(const TranslationUnit &U, report::Report &R) {
  if (U.Members.empty())
    return;
  auto IsIn = [](const report::Function &F, const std::string &File) {
    return sys::fs::equivalent(F.File, File);
  };
  erase_if(R.Functions, [&](const report::Function &F) {
    return any_of(U.OtherMembers, std::bind_front(IsIn, std::cref(F)));
  });
  if (none_of(R.Functions,
              [&](const report::Function &F) { return IsIn(F, U.Path); }))
    R.Inputs.clear();
  append_range(R.Inputs, U.Members);
}

void reportByBuilds(const TranslationUnit &U, report::Report &R) {
  if (U.Builds.empty())
    return;
  for (const report::Function &F : std::exchange(R.Functions, {}))
    for (const std::string &Build : U.Builds)
      R.Functions.emplace_back(F).Build = Build;
}

} // namespace

Expected<report::Report> readUnit(const TranslationUnit &U,
                                  const Project &Whole, Request Asked,
                                  const report::Settings &MadeWith,
                                  ProjectCode *Compiled) {
  if (Error Failed = U.enter(Asked.Input))
    return Failed;
  // A build may well compile an empty file.
  std::unique_ptr<MemoryBuffer> Own = MemoryBuffer::getMemBuffer("", U.Path);
  if (!Whole.Contents && U.Directory.empty())
    if (Error Failed =
            (hasRemarkName(U.Path) ? openRemarkFile : readFile)(U.Path)
                .moveInto(Own))
      return Failed;
  const MemoryBuffer &File = Whole.Contents ? *Whole.Contents : *Own;

  bool IsRemarks = isRemarkFile(File);
  if (!IsRemarks && !isJson(File)) {
    Expected<report::Report> Out =
        Compiled ? analyze(File, Asked, Compiled->bundleOf(U),
                           Compiled->linkerFor(U))
                 : analyze(File, Asked);
    if (Out) {
      Out->MadeWith = MadeWith;
      reportByMembers(U, *Out);
      reportByBuilds(U, *Out);
      report::makePathsRelative(*Out, Asked.Root);
    }
    return Out;
  }
  if (Asked.Verify || Asked.Bench)
    return errorAt({U.Path},
                   Twine(IsRemarks ? "a remark file" : "a saved report") +
                       " has no code to run");
  Expected<report::Report> Out =
      IsRemarks ? rebuildReport(File) : readSaved(File);
  if (Out) {
    erase_if(Out->Functions, [&](const report::Function &F) {
      return !isSelected(F.Symbol, Asked.Functions);
    });
    report::renameFiles(*Out, [&](const std::string &Written) {
      std::string Moved = Whole.Moved(Written);
      return report::adoptPath(IsRemarks ? locateSource(Moved, U.Path).string()
                                         : Moved,
                               {}, Asked.Root);
    });
  }
  return Out;
}

} // namespace matlens
