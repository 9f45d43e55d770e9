#include "analyzer/driver/Gather.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Progress.h"
#include "analyzer/driver/ProjectCode.h"
#include "analyzer/input/builds/Definitions.h"
#include "analyzer/input/remarks/Rebuild.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/report/Json.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/JsonFile.h"
#include "analyzer/support/Strings.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/SetVector.h"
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

using UnitList = std::vector<const TranslationUnit *>;

class Gatherer {
public:
  Gatherer(const Project &Whole, const Request &Asked,
           const std::vector<TranslationUnit> &All)
      : Whole(Whole), Asked(Asked), All(All), Parts(All.size()),
        Jobs(hardware_concurrency(Whole.Jobs).compute_thread_count()),
        Bar(All.size()) {}

  /// The first phase, after which a call can be followed into any file.
  void compileBuild() {
    Code.emplace();
    UnitList Sources;
    for (const TranslationUnit &U : All)
      if (!U.Directory.empty())
        Sources.push_back(&U);
    compile(Sources, [&](const TranslationUnit &U, Error Failed,
                         const std::string &Messages) {
      Bar.step(Messages + fail(&U - All.data(), std::move(Failed)));
    });
    if (Whole.isPartOfBuild() && !Code->missingCallees().empty())
      compileCallees();
  }

  std::vector<report::Report> count(const report::Settings &MadeWith) {
    std::vector<size_t> Sound;
    for (auto [Number, Part] : enumerate(Parts))
      if (Part.Failed.empty())
        Sound.push_back(Number);
    runInChildren(
        Sound.size(), Jobs,
        [&](size_t Number, raw_ostream &OS) {
          sendReport(readUnit(All[Sound[Number]], Whole, Asked, MadeWith,
                              Code ? &*Code : nullptr),
                     OS);
        },
        [&](size_t Number, ChildOutcome Outcome) {
          const TranslationUnit &U = All[Sound[Number]];
          std::string Messages = std::move(Outcome.Messages);
          Messages += fail(Sound[Number],
                           receiveReport(failureOf(U), std::move(Outcome))
                               .moveInto(Parts[Sound[Number]]));
          Bar.step(Messages, /*Files=*/!Code || U.Directory.empty());
        });
    return std::move(Parts);
  }

private:
  static std::string nameOf(const TranslationUnit &U) {
    return U.Path == "-" ? "<stdin>" : U.Path;
  }
  static std::string failureOf(const TranslationUnit &U) {
    return nameOf(U) + ": error: cannot process it";
  }

  /// A file that was not asked for may fail; its functions are then not
  /// counted.
  void compileCallees() {
    Others = listWholeBuild(Whole, Asked.Input);
    StringSet<> Done(from_range,
                     map_range(All, std::mem_fn(&TranslationUnit::Path)));
    StringMap<UnitList> ByName;
    for (const TranslationUnit &U : Others.All)
      if (!Done.contains(U.Path))
        for (const std::string &File :
             concat<const std::string>(ArrayRef(U.Path), U.Members))
          for (const auto &Name : findDefinedNames(File))
            ByName[Name.getKey()].push_back(&U);
    SetVector<const TranslationUnit *> Taken;
    while (true) {
      size_t Before = Taken.size();
      for (StringRef Symbol : Code->missingCallees())
        Taken.insert_range(ByName.lookup(definedNameOf(Symbol)));
      if (Taken.size() == Before)
        return;
      compile(Taken.getArrayRef().drop_front(Before),
              [](const TranslationUnit &, Error Failed, const std::string &) {
                consumeError(std::move(Failed));
              });
    }
  }

  /// Gives the message, if there is an error.
  std::string fail(size_t Number, Error Failed) {
    if (!Failed)
      return "";
    Parts[Number].Failed = {nameOf(All[Number])};
    report::makePathsRelative(Parts[Number], Asked.Root);
    return toString(std::move(Failed)) + "\n";
  }

  void compile(
      const UnitList &Some,
      function_ref<void(const TranslationUnit &, Error, const std::string &)>
          Done) {
    auto InChild = [&](const TranslationUnit &U) -> Expected<std::string> {
      Request Own = Asked;
      if (Error Failed = U.enter(Own.Input))
        return Failed;
      return compileToBundle(*MemoryBuffer::getMemBuffer("", U.Path), Own);
    };
    runInChildren(
        Some.size(), Jobs,
        [&](size_t Number, raw_ostream &OS) {
          send(InChild(*Some[Number]), OS);
        },
        [&](size_t Number, ChildOutcome Outcome) {
          const TranslationUnit &U = *Some[Number];
          std::string Messages = std::move(Outcome.Messages);
          Expected<std::string> Bytes =
              receive(failureOf(U), std::move(Outcome));
          Done(U, Bytes ? Code->add(U, *Bytes) : Bytes.takeError(), Messages);
        });
  }

  const Project &Whole;
  const Request &Asked;
  const std::vector<TranslationUnit> &All;
  std::vector<report::Report> Parts;
  unsigned Jobs;
  Progress Bar;
  Units Others;
  std::optional<ProjectCode> Code;
};

} // namespace

Expected<report::Report> gather(const Project &Whole, const Request &Asked,
                                const report::Settings &MadeWith) {
  Expected<Units> Listed = listUnits(Whole, Asked.Input);
  if (!Listed)
    return Listed.takeError();
  Gatherer Files(Whole, Asked, Listed->All);
  if (!Whole.BuildDirectory.empty() && !Asked.runsCode())
    Files.compileBuild();
  std::vector<report::Report> Parts = Files.count(MadeWith);
  warnAboutVersions(Parts);
  return report::merge(std::move(Parts));
}

} // namespace matlens
