// A file of a build is first compiled to a bundle, and then counted with the
// bundles of its callees. The cache has four entries for it:
//
//   its flags and the settings  -> the names of what it depends on
//   those, and what they hold   -> its bundle; its lists of symbols
//   the same of all its callees -> its report
//
// Any other source is compiled and counted in one go, and has no bundle.

#include "analyzer/driver/Gather.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/CacheKeys.h"
#include "analyzer/driver/Progress.h"
#include "analyzer/driver/ProjectCode.h"
#include "analyzer/driver/ReadUnit.h"
#include "analyzer/input/builds/Definitions.h"
#include "analyzer/input/clang/Language.h"
#include "analyzer/report/Json.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Isolate.h"
#include "analyzer/support/Strings.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Threading.h"

#include <deque>

using namespace llvm;

namespace matlens {
namespace {

/// The parts of what a child sends and of the cache's entries.
constexpr StringLiteral CodePart = "code", ReportPart = "report",
                        ErrorPart = "error", MessagesPart = "messages",
                        CalleesPart = "callees";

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

std::string symbolsOf(const Bundle &Code) {
  std::string Parts;
  for (StringRef Name : {part::Defines, part::Needs, part::Expects})
    addPart(Parts, Name, Code.lookup(Name));
  return Parts;
}

/// One input, and how far it has come.
struct Task {
  const TranslationUnit *Unit;
  /// Otherwise it is there only for the functions that others call.
  bool IsAsked = true;
  /// Of its flags and the settings; and of those with all that it has read.
  std::string Name, Key;
  Dependencies Needs;
  bool MayBeKept = false, HasBundle = false, HasFailed = false, IsShown = false;
  std::string CompilerSaid, Said;
  /// As JSON, and the key of the code that it was counted with.
  std::string Counted, CountedWith;
  bool IsFromCache = false;

  std::string path() const {
    return Unit->Path == "-" ? "<stdin>" : Unit->Path;
  }
  std::string failure() const { return path() + ": error: cannot process it"; }
};
using Tasks = std::vector<Task *>;

class Gatherer {
public:
  Gatherer(const Project &Whole, const Request &Asked,
           const report::Settings &MadeWith, const Units &Listed,
           const Listener &Hears)
      : Whole(Whole), Asked(Asked), MadeWith(MadeWith), Hears(Hears),
        Kept(Whole.UsesCache && !Whole.Contents &&
             mayBeCached(Asked, MadeWith)),
        Keys(Asked, MadeWith, Files), Bar(Listed.All.size()) {
    for (const TranslationUnit &U : Listed.All)
      Wanted.push_back(&add(U));
  }

  std::vector<report::Report> run() {
    for (Task *T : Wanted)
      recall(*T);
    for (Task *T : Wanted)
      recallReport(*T);
    start(
        select(Wanted, [&](Task &T) { return !T.HasBundle && !isSettled(T); }));
    if (Whole.isPartOfBuild() && !Code.missingCallees().empty())
      compileCallees();
    for (Task *T : Wanted)
      recallReport(*T);
    auto IsOpen = [&](Task &T) { return !isSettled(T); };
    restoreBundlesFor(select(Wanted, IsOpen));
    inChildren(select(Wanted, IsOpen), &Gatherer::count);

    std::vector<report::Report> Parts;
    for (Task *T : Wanted)
      Parts.push_back(finish(*T));
    return Parts;
  }

private:
  static Tasks select(const Tasks &From, function_ref<bool(Task &)> Holds) {
    Tasks Some;
    copy_if(From, std::back_inserter(Some), [&](Task *T) { return Holds(*T); });
    return Some;
  }

  Task &add(const TranslationUnit &U) {
    Task &T = All.emplace_back(Task{.Unit = &U, .Name = Keys.forCompiling(U)});
    T.Key = T.Name;
    return *(ByUnit[&U] = &T);
  }

  bool isLinked(const Task &T) const {
    return !T.Unit->Directory.empty() && !Asked.runsCode();
  }

  /// Of the files that its calls may lead to, as far as they are known.
  std::string calleesOf(const Task &T) const {
    if (!T.HasBundle)
      return "";
    Words Parts;
    for (std::vector Reach = Code.reachOf(*T.Unit);
         const TranslationUnit *U : drop_begin(Reach))
      Parts.push_back(Code.keyOf(*U));
    return digestOf(Parts);
  }

  std::string reportKeyOf(const Task &T, StringRef Callees) const {
    return digestOf({Keys.Counting, T.Key, Callees.str()});
  }
  std::string reportKeyOf(const Task &T) const {
    return reportKeyOf(T, calleesOf(T));
  }

  bool isSettled(const Task &T) const {
    return T.HasFailed ||
           (!T.Counted.empty() && T.CountedWith == reportKeyOf(T));
  }

  void identify(Task &T, Dependencies Needs) {
    T.Needs = std::move(Needs);
    bool IsCode = languageOf(T.Unit->Path).Is != Language::Other;
    T.MayBeKept = Kept && IsCode && T.Unit->Problem.empty() &&
                  !T.Needs.Files.empty() && Files.areSteady(T.Needs);
    T.Key =
        T.MayBeKept ? digestOf({T.Name, Files.digestOfAll(T.Needs)}) : T.Name;
  }

  void recall(Task &T) {
    std::optional<Cache::Entry> Names = Kept.load(T.Name);
    if (!Names)
      return;
    identify(T, Dependencies::read(Names->Parts));
    for_each(T.Needs.Files, noteRead);
    if (std::optional<Cache::Entry> Symbols = T.MayBeKept && isLinked(T)
                                                  ? Kept.load(digestOf({T.Key}))
                                                  : std::nullopt) {
      Code.declare(*T.Unit, T.Key, Symbols->Parts);
      T.HasBundle = true;
      T.CompilerSaid = Symbols->Parts.lookup(MessagesPart);
    }
  }

  void recallReport(Task &T) {
    if (!T.MayBeKept || isSettled(T) || isLinked(T) != T.HasBundle)
      return;
    std::string Key = reportKeyOf(T);
    if (std::optional<Cache::Entry> Entry = Kept.load(Key)) {
      T.Counted = Entry->Parts.lookup(ReportPart);
      T.CountedWith = Key;
      T.IsFromCache = true;
      show(T, Entry->Parts.lookup(MessagesPart));
    }
  }

  // These three run in children, and give parts.

  std::string compile(Task &T) {
    auto Compile = [&]() -> Expected<std::string> {
      Request Own = Asked;
      if (Error Failed = T.Unit->enter(Own.Input))
        return Failed;
      return compileToBundle(*MemoryBuffer::getMemBuffer("", T.Unit->Path),
                             Own);
    };
    return withReads(CodePart, Compile);
  }

  std::string count(Task &T) {
    auto Count = [&]() -> Expected<std::string> {
      Expected<report::Report> Own = readUnit(*T.Unit, Whole, Asked, MadeWith,
                                              T.HasBundle ? &Code : nullptr);
      if (!Own)
        return Own.takeError();
      return report::toJsonLine(*Own);
    };
    std::string Parts = withReads(ReportPart, Count);
    addPart(Parts, CalleesPart, calleesOf(T));
    return Parts;
  }

  /// A file is counted at once if its callees are at hand, or if someone waits.
  std::string compileAndCount(Task &T) {
    if (!isLinked(T))
      return count(T);
    Expected<std::string> Compiled = isolate(
        T.failure(), [&]() -> Expected<std::string> { return compile(T); });
    if (!Compiled)
      return errorPart(Compiled.takeError());
    Bundle Parts = readBundle(*Compiled);
    if (!T.IsAsked || !Parts.contains(CodePart))
      return std::move(*Compiled);
    Code.declare(*T.Unit, T.Key, readBundle(Parts[CodePart]));
    Code.lend(*T.Unit, Parts[CodePart]);
    T.HasBundle = true;
    if ((!Hears && !Code.hasCalleesOf(*T.Unit)) ||
        any_of(Code.reachOf(*T.Unit),
               [&](const TranslationUnit *U) { return !Code.hasBundleOf(*U); }))
      return std::move(*Compiled);
    Expected<std::string> Counted = isolate(
        T.failure(), [&]() -> Expected<std::string> { return count(T); });
    // Of two parts of one name the later stands, so that what the compiler has
    // read does.
    return (Counted ? *Counted : errorPart(Counted.takeError())) + *Compiled;
  }

  static std::string errorPart(Error Failed) {
    std::string Parts;
    addPart(Parts, ErrorPart, toString(std::move(Failed)));
    return Parts;
  }

  static std::string withReads(StringRef Name,
                               function_ref<Expected<std::string>()> Work) {
    std::string Parts;
    ReadLog Log = logReads([&] {
      if (Expected<std::string> Result = Work())
        addPart(Parts, Name, *Result);
      else
        Parts = errorPart(Result.takeError());
    });
    Dependencies::from(Log).write(Parts);
    return Parts;
  }

  void start(const Tasks &Some) {
    inChildren(Some, &Gatherer::compileAndCount);
  }

  void inChildren(const Tasks &Some, std::string (Gatherer::*Work)(Task &)) {
    runInChildren(
        Some.size(), hardware_concurrency(Whole.Jobs).compute_thread_count(),
        [&](size_t Number, raw_ostream &OS) {
          send((this->*Work)(*Some[Number]), OS);
        },
        [&](size_t Number, ChildOutcome Outcome) {
          Task &T = *Some[Number];
          std::string Messages = std::move(Outcome.Messages);
          Expected<std::string> Parts =
              receive(T.failure(), std::move(Outcome));
          take(T, Parts ? *Parts : errorPart(Parts.takeError()), Messages);
        });
  }

  void take(Task &T, const std::string &Bytes, std::string Messages) {
    Bundle Parts = readBundle(Bytes);
    std::string Problem = Parts.lookup(ErrorPart).str();
    if (Parts.contains(CodePart) || !T.HasBundle) {
      identify(T, Dependencies::read(Parts));
      if (std::string Names; T.MayBeKept && Problem.empty()) {
        T.Needs.write(Names);
        Kept.store(T.Name, Names);
      }
    }
    if (Parts.contains(CodePart)) {
      T.CompilerSaid = std::exchange(Messages, "");
      Problem += toString(takeBundle(T, Parts[CodePart]));
    }
    if (!Problem.empty()) {
      T.HasFailed = true;
      report::Report Failure{.Failed = {T.path()}};
      report::makePathsRelative(Failure, Asked.Root);
      T.Counted = report::toJsonLine(Failure);
      show(T, Messages + Problem + "\n");
    } else if (Parts.contains(ReportPart)) {
      T.Counted = Parts[ReportPart];
      T.CountedWith = reportKeyOf(T, Parts.lookup(CalleesPart));
      T.IsFromCache = false;
      show(T, Messages);
    }
  }

  Error takeBundle(Task &T, StringRef Bytes) {
    Bundle Parts = readBundle(Bytes);
    Code.declare(*T.Unit, T.Key, Parts);
    T.HasBundle = true;
    T.MayBeKept &= !Bytes.contains(TimeLimitCause);
    if (T.MayBeKept) {
      std::string Symbols = symbolsOf(Parts);
      addPart(Symbols, MessagesPart, T.CompilerSaid);
      Kept.store(T.Key, Bytes);
      Kept.store(digestOf({T.Key}), Symbols);
    }
    return Code.keep(*T.Unit, Bytes);
  }

  /// A file that was not asked for may fail; its functions are then not
  /// counted.
  void show(Task &T, StringRef Messages) {
    if (!T.IsAsked)
      return;
    bool IsFirst = !std::exchange(T.IsShown, true);
    bool IsNews = IsFirst || T.Said != Messages;
    T.Said = Messages;
    Bar.step(Hears ? ""
                   : (IsFirst ? T.CompilerSaid : "") + (IsNews ? T.Said : ""),
             IsFirst);
    if (Hears)
      Hears({digestOf({T.Unit->Path, digestOf(T.Unit->Builds)}), T.path(),
             Whole.BuildDirectory, Bar.done(), Wanted.size(), T.HasFailed,
             T.CompilerSaid + T.Said, T.Needs.OwnFiles, T.Counted});
  }

  void compileCallees() {
    Others = listWholeBuild(Whole, Asked.Input);
    StringSet<> Done;
    for (const Task *T : Wanted)
      Done.insert(T->Unit->Path);
    StringMap<std::vector<const TranslationUnit *>> ByName;
    for (const TranslationUnit &U : Others.All)
      if (!Done.contains(U.Path))
        for (const std::string &File :
             concat<const std::string>(ArrayRef(U.Path), U.Members))
          for (const auto &Name : findDefinedNames(File))
            ByName[Name.getKey()].push_back(&U);
    while (true) {
      Tasks Next;
      for (StringRef Symbol : Code.missingCallees())
        for (const TranslationUnit *U : ByName.lookup(definedNameOf(Symbol)))
          if (!ByUnit.contains(U))
            Next.push_back(&add(*U));
      if (Next.empty())
        return;
      for (Task *T : Next) {
        T->IsAsked = false;
        recall(*T);
      }
      start(select(Next, [](Task &T) { return !T.HasBundle; }));
    }
  }

  /// The cache may have dropped a bundle and kept its symbols.
  void restoreBundlesFor(const Tasks &Open) {
    SetVector<Task *> Lost;
    for (const Task *T : Open)
      for (const TranslationUnit *U : Code.reachOf(*T->Unit))
        if (!Code.hasBundleOf(*U))
          Lost.insert(ByUnit[U]);
    inChildren({Lost.begin(), Lost.end()}, &Gatherer::compile);
  }

  report::Report finish(Task &T) {
    auto IsKept = [&](const TranslationUnit *U) {
      return ByUnit[U]->MayBeKept;
    };
    // What ran into a time limit may not on a quieter machine.
    if (T.MayBeKept && !T.HasFailed && !T.IsFromCache && isSettled(T) &&
        !StringRef(T.Counted).contains(TimeLimitCause) &&
        (!T.HasBundle || all_of(Code.reachOf(*T.Unit), IsKept))) {
      std::string Parts;
      addPart(Parts, ReportPart, T.Counted);
      addPart(Parts, MessagesPart, T.Said);
      Kept.store(T.CountedWith, Parts);
    }
    auto Read = report::fromJson(std::exchange(T.Counted, ""));
    if (auto *Own = std::get_if<report::Report>(&Read))
      return std::move(*Own);
    errs() << T.failure() << ": " << std::get<std::string>(Read) << '\n';
    return {.Failed = {T.path()}};
  }

  const Project &Whole;
  const Request &Asked;
  const report::Settings &MadeWith;
  const Listener &Hears;
  FileStates Files;
  Cache Kept;
  CacheKeys Keys;
  Progress Bar;
  Units Others;
  ProjectCode Code{Kept};
  std::deque<Task> All;
  Tasks Wanted;
  std::map<const TranslationUnit *, Task *> ByUnit;
};

} // namespace

Expected<report::Report> gather(const Project &Whole, const Request &Asked,
                                const report::Settings &MadeWith,
                                const Listener &Hears) {
  Expected<Units> Listed = listUnits(Whole, Asked.Input);
  if (!Listed)
    return Listed.takeError();
  std::vector<report::Report> Parts =
      Gatherer(Whole, Asked, MadeWith, *Listed, Hears).run();
  warnAboutVersions(Parts);
  return report::merge(std::move(Parts));
}

} // namespace matlens
