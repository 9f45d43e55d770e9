#include "analyzer/project/Gather.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/input/Clang.h"
#include "analyzer/input/RemarkFile.h"
#include "analyzer/project/BuildFlags.h"
#include "analyzer/project/Progress.h"
#include "analyzer/remarks/Rebuild.h"
#include "analyzer/render/Table.h"
#include "analyzer/report/Json.h"
#include "analyzer/report/Merge.h"
#include "lowering/graph/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace matlens {
namespace {

void addInput(const std::string &Path, std::vector<TranslationUnit> &Units) {
  std::vector<std::string> Files{Path};
  if (sys::fs::is_directory(Path))
    if (Error None = findRemarkFiles(Path).moveInto(Files))
      return Units.push_back(
          {.Path = Path, .Problem = toString(std::move(None))});
  for (std::string &File : Files)
    Units.push_back({std::move(File)});
}

class BuildUnits {
public:
  BuildUnits(const std::vector<CompileCommand> &Commands,
             std::vector<TranslationUnit> &Units)
      : Units(Units) {
    for (const CompileCommand &C : Commands)
      ByFile.emplace(C.File, &C);
  }

  /// Says whether \p Path is, or holds, a file that the build compiles.
  bool addUnder(const std::string &Path) {
    bool Found = false;
    for (auto Next = ByFile.lower_bound(Path);
         Next != ByFile.end() && Next->first.starts_with(Path); ++Next)
      if (report::pathWithin(Next->first, Path)) {
        add(*Next->second);
        Found = true;
      }
    return Found;
  }

  void noteUnknownFlags() const {
    if (!Flags.unknown().empty())
      errs() << "matlens: warning: left out flags that clang does not take: "
             << join(Flags.unknown(), " ") << '\n';
  }

private:
  void add(const CompileCommand &C) {
    TranslationUnit New{C.File, C.Directory};
    if (Error Failed = Flags.of(C).moveInto(New.Flags))
      New.Problem = toString(std::move(Failed));
    if (Seen.emplace(New.Path, New.Directory, New.Flags).second)
      Units.push_back(std::move(New));
  }

  std::vector<TranslationUnit> &Units;
  std::multimap<std::string, const CompileCommand *> ByFile;
  std::set<std::tuple<std::string, std::string, std::vector<std::string>>> Seen;
  BuildFlags Flags;
};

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

/// Runs in a child.
Expected<report::Report> readUnit(const TranslationUnit &U,
                                  const Project &Whole, Request Asked,
                                  const report::Settings &MadeWith) {
  if (Error Failed = U.enter(Asked))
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
  if (!IsRemarks && !isSavedReport(File)) {
    Expected<report::Report> Out = analyze(File, Asked);
    if (Out) {
      Out->MadeWith = MadeWith;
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

Error TranslationUnit::enter(Request &Asked) const {
  if (!Problem.empty())
    return createStringError(Problem);
  if (Directory.empty())
    return Error::success();
  if (std::error_code Failed = sys::fs::set_current_path(Directory))
    return errorAt({Path}, "cannot enter its directory " + Directory + ": " +
                               Failed.message() + "; --path-map can move it");
  std::vector<std::string> &Given = Asked.Input.ClangFlags;
  Given.insert(Given.begin(), Flags.begin(), Flags.end());
  return Error::success();
}

Expected<std::vector<TranslationUnit>> listUnits(const Project &Whole) {
  std::vector<TranslationUnit> Units;
  if (Whole.BuildDirectory.empty()) {
    for (const std::string &Path : Whole.Inputs)
      addInput(Path, Units);
    return Units;
  }

  Expected<std::vector<CompileCommand>> Commands =
      readCompileCommands(Whole.BuildDirectory, Whole.Moved);
  if (!Commands)
    return Commands.takeError();
  BuildUnits Build(*Commands, Units);
  if (Whole.Inputs.empty() && !Build.addUnder("/"))
    return errorAt({Whole.BuildDirectory}, "it compiles no C or C++ file");
  for (const std::string &Path : Whole.Inputs) {
    if (Build.addUnder(report::resolve(Path)))
      continue;
    if (isSourceFile(Path, {}) || sys::fs::is_directory(Path))
      Units.push_back({.Path = Path,
                       .Problem = toString(errorAt(
                           {Path}, "there is no compile command for it in " +
                                       Whole.BuildDirectory))});
    else
      addInput(Path, Units);
  }
  Build.noteUnknownFlags();
  return Units;
}

Expected<report::Report> gather(const Project &Whole, const Request &Asked,
                                const report::Settings &MadeWith) {
  Expected<std::vector<TranslationUnit>> Units = listUnits(Whole);
  if (!Units)
    return Units.takeError();
  std::vector<report::Report> Parts(Units->size());
  Progress Bar(Units->size());
  runInChildren(
      Units->size(), hardware_concurrency(Whole.Jobs).compute_thread_count(),
      [&](size_t Number, raw_ostream &OS) {
        sendReport(readUnit((*Units)[Number], Whole, Asked, MadeWith), OS);
      },
      [&](size_t Number, ChildOutcome Outcome) {
        const std::string &Path = (*Units)[Number].Path;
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
