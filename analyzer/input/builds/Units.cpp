#include "analyzer/input/builds/Units.h"

#include "analyzer/input/Header.h"
#include "analyzer/input/builds/ModuleFiles.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/support/Strings.h"
#include "lowering/support/Place.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {
namespace {

void addInput(const std::string &Path, std::vector<TranslationUnit> &All) {
  std::vector<std::string> Files{Path};
  if (sys::fs::is_directory(Path))
    if (Error None = findRemarkFiles(Path).moveInto(Files))
      return All.push_back(
          {.Path = Path, .Problem = toString(std::move(None))});
  for (std::string &File : Files)
    All.push_back({std::move(File)});
}

/// The files and folders that the command line names; none means everything. A
/// link counts both where it lies and where it leads.
class Selection {
public:
  explicit Selection(ArrayRef<std::string> Inputs)
      : Unmatched(Inputs.size(), true) {
    for (auto [Number, Input] : enumerate(Inputs)) {
      Named.emplace(report::resolveFolder(Input), Number);
      if (sys::fs::is_directory(Input) || !sys::fs::is_symlink_file(Input))
        Named.emplace(report::resolve(Input), Number);
    }
  }

  bool takes(const std::string &File) {
    bool Found = Unmatched.empty();
    for (fs::path Path : {fs::path(File), report::resolve(File)})
      for (bool AtTop = false; !AtTop; Path = Path.parent_path()) {
        AtTop = !Path.has_relative_path();
        for (const auto &[Name, Number] : make_range(Named.equal_range(Path))) {
          Unmatched[Number] = false;
          Found = true;
        }
      }
    return Found;
  }

  bool hasMatched(size_t Input) const { return !Unmatched[Input]; }

private:
  std::multimap<fs::path, size_t> Named;
  std::vector<bool> Unmatched;
};

/// The sources among the files that \p Step includes.
Words membersOf(const BuildStep &Step, const Directives &Scanned) {
  Words Folders{fs::path(Step.File).parent_path()};
  for (const Flag &F : Step.Flags)
    if (F.Id == clang::options::OPT_I)
      Folders.push_back(F.Values[0]);
  Words Members;
  for (const std::string &Name : Scanned.Includes) {
    if (languageOf(Name).Is != Language::Source)
      continue;
    for (const fs::path Folder : Folders)
      if (std::string Path = Step.locate(Folder / Name);
          sys::fs::is_regular_file(Path)) {
        Members.push_back(Path);
        break;
      }
  }
  return Members;
}

/// How a note calls the entries of its kind, unless matlens reads them.
std::optional<StringRef> whySkipped(const BuildStep &Step,
                                    const std::set<std::string> &Driven) {
  switch (Step.Written.Is) {
  case Language::Source:
    if (Step.IsFrontEndCall && Driven.contains(Step.File))
      return "for `clang -cc1` beside the driver's own";
    return std::nullopt;
  case Language::Header:
    return "for precompiled headers";
  case Language::Assembly:
    return "for assembly";
  case Language::Fortran:
    return "for Fortran";
  case Language::Gpu:
    return "for CUDA and other GPU languages";
  default:
    return "for other languages and compilers";
  }
}

void noteSkipped(const std::map<StringRef, unsigned> &Skipped) {
  if (Skipped.empty())
    return;
  Words Kinds;
  for (auto [Why, Count] : Skipped)
    Kinds.push_back(formatv("{0} {1}", Count, Why));
  errs() << "matlens: note: skipped "
         << counted(sum_of(make_second_range(Skipped)), "compile command")
         << ": " << join(Kinds, ", ") << '\n';
}

/// By its output as seen from the database, which is the same in every
/// checkout.
std::string nameBuild(const BuildStep &Step, const Project &Whole) {
  if (Step.Output.empty())
    return "";
  fs::path Home = report::resolve(Whole.BuildDirectory);
  if (sys::fs::is_regular_file(Home.string()))
    Home = Home.parent_path();
  return fs::path(Step.Output).lexically_proximate(Home).generic_string();
}

bool writesSelectedOutput(const BuildStep &Step, const Project &Whole) {
  return Whole.Outputs.empty() ||
         any_of(Whole.Outputs, [&](const std::string &Glob) {
           return cantFail(GlobPattern::create(Glob))
               .match(nameBuild(Step, Whole));
         });
}

/// Only a file with several builds needs names for them, and those differ.
void settleBuildNames(std::vector<TranslationUnit> &All) {
  std::map<std::string, std::vector<std::string *>> ByFile;
  for (TranslationUnit &U : All)
    append_range(ByFile[U.Path], make_pointer_range(U.Builds));
  for (auto &[File, Names] : ByFile) {
    std::set<std::string> Taken{"", report::AllBuilds};
    for (auto [Number, Name] : enumerate(Names))
      if (Names.size() == 1)
        Name->clear();
      else if (!Taken.insert(*Name).second)
        *Name += "#" + utostr(Number + 1);
  }
}

Units unitsOfBuild(ArrayRef<BuildStep> Steps, const Project &Whole,
                   const InputOptions &Given, Selection &Selected,
                   bool IsQuiet) {
  std::set<std::string> Driven;
  for (const BuildStep &Step : Steps)
    if (!Step.IsFrontEndCall)
      Driven.insert(Step.File);
  BuildFlags Flags(Steps, Whole.QueryDrivers);
  ModuleFiles Modules(Steps, Flags, Given);
  std::map<StringRef, unsigned> Skipped;
  std::map<std::tuple<std::string, std::string, Words>, size_t> Seen;
  Units Out;
  for (const BuildStep &Step : Steps) {
    if (!writesSelectedOutput(Step, Whole))
      continue;
    bool IsSelected = Selected.takes(Step.File);
    if (std::optional<StringRef> Why = whySkipped(Step, Driven)) {
      if (IsSelected)
        ++Skipped[*Why];
      continue;
    }
    TranslationUnit New{Step.File, Step.Directory, Step.SpelledFile};
    New.Output = Step.Output;
    for (const std::string &Member :
         membersOf(Step, Modules.directivesOf(Step)))
      (Selected.takes(Member) || IsSelected ? New.Members : New.OtherMembers)
          .push_back(Member);
    if (!IsSelected && New.Members.empty())
      continue;
    if (Error Failed = Modules.flagsFor(Step).moveInto(New.Flags))
      New.Problem = toString(std::move(Failed));
    auto [Same, IsNew] =
        Seen.try_emplace({New.Path, New.Directory, New.Flags}, Out.All.size());
    if (IsNew)
      Out.All.push_back(std::move(New));
    Words &Builds = Out.All[Same->second].Builds;
    if (std::string Name = nameBuild(Step, Whole); !is_contained(Builds, Name))
      Builds.push_back(Name);
  }
  settleBuildNames(Out.All);
  if (!IsQuiet) {
    noteSkipped(Skipped);
    Flags.warnAboutLeftOut();
  }
  append_range(Out.ModuleFiles, make_second_range(Modules.files()));
  return Out;
}

/// A header takes the flags of the source that lies nearest, or has its name.
std::optional<TranslationUnit> unitOfHeader(const std::string &Path,
                                            ArrayRef<BuildStep> Steps,
                                            const Project &Whole) {
  if (languageOf(Path).Is != Language::Header || Steps.empty() ||
      !sys::fs::is_regular_file(Path))
    return std::nullopt;
  fs::path Header = report::resolve(Path);
  std::string Written = languageOfHeader(Path);
  const BuildStep &Nearest =
      *std::ranges::max_element(Steps, {}, [&](const BuildStep &Step) {
        fs::path File = Step.File;
        return std::tuple(
            Step.Written.Is == Language::Source,
            Written == "c" || Step.Written.Name == Written,
            File.stem() == Header.stem(), Step.Written.Name == Written,
            std::distance(File.begin(),
                          std::ranges::mismatch(File, Header).in1));
      });
  if (Nearest.Written.Is != Language::Source)
    return std::nullopt;
  return TranslationUnit{
      Header, Nearest.Directory, Header,
      spell(BuildFlags(Steps, Whole.QueryDrivers).of(Nearest))};
}

Expected<std::vector<BuildStep>> readSteps(const Project &Whole) {
  Expected<std::vector<CompileCommand>> Commands =
      readCompileCommands(Whole.BuildDirectory, Whole.Moved);
  if (!Commands)
    return Commands.takeError();
  std::ranges::sort(*Commands, {}, [](const CompileCommand &C) {
    return std::tie(C.File, C.Directory, C.Arguments);
  });
  std::vector<BuildStep> Steps;
  append_range(Steps, map_range(*Commands, readStep));
  return Steps;
}

} // namespace

Error TranslationUnit::enter(InputOptions &Opts) const {
  if (!Problem.empty())
    return createStringError(Problem);
  if (Directory.empty())
    return Error::success();
  if (std::error_code Failed = sys::fs::set_current_path(Directory))
    return errorAt({Path}, "cannot enter its directory " + Directory + ": " +
                               Failed.message() + "; --path-map can move it");
  Opts.ClangFlags.insert(Opts.ClangFlags.begin(), Flags.begin(), Flags.end());
  Opts.SpelledPath = SpelledPath;
  return Error::success();
}

Units listWholeBuild(Project Whole, const InputOptions &Given) {
  Whole.Outputs.clear();
  Selection Everything({});
  return unitsOfBuild(
      expectedToOptional(readSteps(Whole)).value_or(std::vector<BuildStep>()),
      Whole, Given, Everything, /*IsQuiet=*/true);
}

Expected<Units> listUnits(const Project &Whole, const InputOptions &Given) {
  if (Whole.BuildDirectory.empty()) {
    Units Out;
    for (const std::string &Path : Whole.Inputs)
      addInput(Path, Out.All);
    return Out;
  }

  Expected<std::vector<BuildStep>> Steps = readSteps(Whole);
  if (!Steps)
    return Steps.takeError();
  Selection Selected(Whole.Inputs);
  Units Out = unitsOfBuild(*Steps, Whole, Given, Selected, /*IsQuiet=*/false);

  for (auto [Number, Path] : enumerate(Whole.Inputs)) {
    if (Selected.hasMatched(Number))
      continue;
    if (std::optional<TranslationUnit> Own = unitOfHeader(Path, *Steps, Whole))
      Out.All.push_back(std::move(*Own));
    else if (hasSourceName(Path) || sys::fs::is_directory(Path))
      Out.All.push_back({.Path = Path,
                         .Problem = toString(errorAt(
                             {Path}, "there is no compile command for it in " +
                                         Whole.BuildDirectory))});
    else
      addInput(Path, Out.All);
  }
  if (Out.All.empty())
    return errorAt({Whole.BuildDirectory},
                   Twine("it compiles no C or C++ file") +
                       (Whole.isPartOfBuild() ? " among those named" : ""));
  return Out;
}

} // namespace matlens
