#include "analyzer/driver/Gather.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Progress.h"
#include "analyzer/input/remarks/Rebuild.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/report/Json.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/JsonFile.h"
#include "analyzer/support/Strings.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Threading.h"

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

/// The merged report names only the first.
void warnAboutVersions(ArrayRef<report::Report> Parts) {
  std::set<std::string> Versions;
  for (const report::Report &Part : Parts)
    if (!Part.Matlens.empty())
      Versions.insert(Part.Matlens + " with LLVM " + Part.Llvm);
  if (Versions.size() > 1)
    errs()
        << "matlens: warning: the inputs were counted by different versions: "
        << printable(join(Versions, ", ")) << '\n';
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

/// Runs in a child.
Expected<report::Report> readUnit(const TranslationUnit &U,
                                  const Project &Whole, Request Asked,
                                  const report::Settings &MadeWith) {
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
    Expected<report::Report> Out = analyze(File, Asked);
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
    report::adoptPaths(*Out, Whole.Moved, Asked.Root);
  }
  return Out;
}

} // namespace

Expected<report::Report> gather(const Project &Whole, const Request &Asked,
                                const report::Settings &MadeWith) {
  Expected<Units> Listed = listUnits(Whole, Asked.Input);
  if (!Listed)
    return Listed.takeError();
  const std::vector<TranslationUnit> &All = Listed->All;
  std::vector<report::Report> Parts(All.size());
  Progress Bar(All.size());
  runInChildren(
      All.size(), hardware_concurrency(Whole.Jobs).compute_thread_count(),
      [&](size_t Number, raw_ostream &OS) {
        sendReport(readUnit(All[Number], Whole, Asked, MadeWith), OS);
      },
      [&](size_t Number, ChildOutcome Outcome) {
        const std::string &Path = All[Number].Path;
        std::string Name = Path == "-" ? "<stdin>" : Path;
        std::string Messages = std::move(Outcome.Messages);
        if (Error Failed = receiveReport(Name + ": error: cannot process it",
                                         std::move(Outcome))
                               .moveInto(Parts[Number])) {
          Messages += toString(std::move(Failed)) + "\n";
          Parts[Number].Failed = {Name};
          report::makePathsRelative(Parts[Number], Asked.Root);
        }
        Bar.step(Messages);
      });
  warnAboutVersions(Parts);
  return report::merge(std::move(Parts));
}

} // namespace matlens
