// `diff` and `check`.

#include "analyzer/cli/BaselineFile.h"
#include "analyzer/cli/Commands.h"
#include "analyzer/cli/Formats.h"
#include "analyzer/cli/Output.h"
#include "analyzer/input/builds/BuildFlags.h"
#include "analyzer/input/clang/Language.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/report/gate/Recorded.h"
#include "analyzer/report/gate/Rules.h"
#include "analyzer/report/tables/Words.h"
#include "analyzer/support/JsonFile.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace matlens {
namespace {

using report::Baseline;

bool followsBuild(const report::Settings &S) {
  auto Targets = S.find(report::TargetSetting);
  return Targets != S.end() && is_contained(Targets->second, AsBuiltTarget);
}

/// The recorded settings, with the targets that the build had in the place of
/// AsBuiltTarget, unless \p Other has that too.
report::Settings settingsBeside(const Baseline &Old,
                                const report::Settings &Other) {
  report::Settings Recorded = Old.MadeWith;
  if (followsBuild(Recorded) && !followsBuild(Other)) {
    std::set<std::string> Targets;
    for (const report::Summary &S : Old.Functions)
      Targets.insert(S.Target);
    Recorded[report::TargetSetting].assign(Targets.begin(), Targets.end());
  }
  return Recorded;
}

std::vector<std::string> clashes(const report::Report &New,
                                 const Baseline &Old) {
  if (New.MadeWith.empty() || Old.MadeWith.empty())
    return {};
  return report::differences(New.MadeWith, settingsBeside(Old, New.MadeWith));
}

/// A function without figures must not pass for one whose figures are fine.
void failWhatIsNotCounted(report::Report &New) {
  for (const report::Function &F : New.Functions)
    for (const report::Lowering &L : F.Lowerings) {
      bool StockFailed = L.Target == StockTarget && L.isDeclined();
      if (!StockFailed && L.WhyNoWhole.empty())
        continue;
      complain(errorAt({F.File, F.Line},
                       F.Name + ": " +
                           (StockFailed ? L.whyDeclined() : L.WhyNoWhole)));
      if (!is_contained(New.Failed, F.File))
        New.Failed.push_back(F.File);
    }
}

class Gate {
public:
  explicit Gate(Arguments Args) : Args(std::move(Args)) {}

  ExitStatus runDiff() {
    std::vector<std::string> &Inputs = Args.Whole.Inputs;
    OldPath = Inputs[0];
    Inputs.erase(Inputs.begin());
    if (Error Invalid = loadConfig())
      return abandon(std::move(Invalid));
    Baseline Old;
    if (Error Invalid = readOldSide().moveInto(Old))
      return abandon(std::move(Invalid));
    std::vector<std::string> OldFailures = std::move(New.Failed);
    if (Error Invalid = readLike(Old, Args))
      return abandon(std::move(Invalid));
    if (Old.Functions.empty() && New.Functions.empty())
      return abandon(noMatrixCode("either input"));
    append_range(New.Failed, OldFailures);
    return conclude(compareWith(std::move(Old)));
  }

  ExitStatus runCheck() {
    OldPath = Args.BaselineFile;
    IsStored = true;
    if (Error Invalid = loadConfig())
      return abandon(std::move(Invalid));
    Baseline Old;
    if (Error Invalid = loadBaseline(Args).moveInto(Old))
      return abandon(std::move(Invalid));
    if (auto Found = settleSettings(Old); !Found.empty())
      return refuse("the flags", Found);
    if (Error Invalid = readLike(Old, Args))
      return abandon(std::move(Invalid));
    if (New.Functions.empty())
      return abandon(noMatrixCode("the inputs"));
    if (Args.Update)
      return update(Old);
    if (auto Found = clashes(New, Old); !Found.empty())
      return refuse("the settings of the inputs", Found);
    return conclude(compareWith(std::move(Old)));
  }

private:
  /// Puts the rules of the config before those of the flags.
  Error loadConfig() {
    if (Args.ConfigFile.empty())
      return Error::success();
    Expected<std::vector<report::Rule>> Rules =
        readJsonFile(Args.ConfigFile, report::readRules);
    if (Rules)
      Args.Rules.insert(Args.Rules.begin(), Rules->begin(), Rules->end());
    return Rules.takeError();
  }

  /// One baseline has one set of settings, so only a whole update can change
  /// them. Gives the flags that contradict them otherwise.
  std::vector<std::string> settleSettings(Baseline &Old) {
    report::nameNativeCpu(Args.Given, sys::getHostCPUName().str());
    if (Old.MadeWith.empty())
      return {};
    if (Args.Update && Args.Asked.Functions.empty()) {
      // From now on, the compile commands give the plugin's options.
      if (followsBuild(Args.Given) && !followsBuild(Old.MadeWith))
        for (const OptionSpec *Spec : optionsOf(InPlugin))
          for (const char *Prefix : {"", "no-"})
            Old.MadeWith.erase(Prefix + std::string(Spec->Name));
      return {};
    }
    std::vector<std::string> Found =
        report::contradictions(Args.Given, settingsBeside(Old, Args.Given));
    // Flags for clang that the command line repeats are the user's own.
    std::erase_if(Args.Given, [](const auto &Setting) {
      return Setting.first != report::ClangSetting;
    });
    return Found;
  }

  /// Reads the inputs into New, under the old side's settings and those given
  /// on top.
  Error readLike(const Baseline &Old, Arguments Own) {
    report::Settings InEffect = report::overlay(Old.MadeWith, Own.Given);
    Request &Asked = Own.Asked;
    Asked.Input.DefaultTriple = Old.DefaultTriple;
    Error Invalid = applySettings(InEffect, Asked);
    if (Words &Flags = Asked.Input.ClangFlags;
        !Invalid && !Own.Given.contains(report::ClangSetting))
      Invalid = screenRecordedFlags(Flags).moveInto(Flags);
    if (Invalid)
      return errorAt({OldPath}, "this matlens cannot use its settings: " +
                                    toString(std::move(Invalid)));
    for (const report::Gauge &G : report::gauges())
      Asked.Estimate |= G.Part == G.OfEstimate &&
                        any_of(Own.Rules, [&](const report::Rule &R) {
                          return R.names(G) && R.Sets.Ignore != true;
                        });
    // Release 0.1.0 took no flags from a database that it was not given.
    if (!Own.Update && StringRef(Old.Matlens).starts_with("0.1."))
      Own.Whole.LooksForBuild = false;
    if (!Own.Update)
      for (const report::Summary &S : Old.Functions)
        Asked.Held.emplace(S.Symbol, S.File);
    New = readInputs(Own, InEffect);
    if (New.hasOnlyFailures())
      return errorAt({"matlens"}, "no input could be read");
    failWhatIsNotCounted(New);
    return Error::success();
  }

  /// A baseline as it is; anything else as if a baseline were made of it.
  Expected<Baseline> readOldSide() {
    std::unique_ptr<MemoryBuffer> File;
    // A remark file may be larger than any other, and a source may be empty.
    if (!sys::fs::is_directory(OldPath) && !hasRemarkName(OldPath) &&
        !hasSourceName(OldPath)) {
      if (Error Unread = readFile(OldPath).moveInto(File))
        return Unread;
      IsStored = isJson(*File) && report::isBaseline(File->getBuffer());
      if (IsStored)
        return adoptBaseline(*File, Args);
    }
    Arguments Own = Args;
    Own.Whole.Inputs = {OldPath};
    Own.Whole.Contents = File.get();
    if (Error Invalid = readLike({}, std::move(Own)))
      return Invalid;
    return baselineOf(New, "");
  }

  report::Diff compareWith(Baseline Old) const {
    report::Terms Agreed{Args.Rules, Args.Strict};
    Baseline Seen = Old;
    Baseline Unseen = takeUnseen(Seen, New, Args);
    // What a whole build does not compile is gone from it.
    if (IsStored && Args.Whole.isPartOfBuild())
      for (const report::Summary &S : Unseen.Functions)
        Agreed.Unread.insert(S.key());
    Agreed.Elsewhere = Unseen.Functions;
    erase_if(Old.Functions, [&](const report::Summary &S) {
      return !isSelected(S.Symbol, Args.Asked.Functions);
    });
    report::Diff D = report::diff(Old.Functions, New, Agreed);
    addVersionNote(Old, D);
    // Further targets are only new rows, which say so themselves.
    Old.MadeWith = settingsBeside(Old, New.MadeWith);
    if (auto Now = New.MadeWith.find(report::TargetSetting);
        Now != New.MadeWith.end() && Old.MadeWith.contains(Now->first) &&
        report::contradictions({{Now->first, Old.MadeWith[Now->first]}},
                               New.MadeWith)
            .empty())
      Old.MadeWith[Now->first] = Now->second;
    for (const std::string &Clash : clashes(New, Old))
      D.Warnings.push_back("the settings differ: " + Clash);
    return D;
  }

  void addVersionNote(const Baseline &Old, report::Diff &D) const {
    auto GainsWhole = [](const report::Change &C) {
      return C.Is != report::Trend::New &&
             any_of(C.Figures, [](const report::FigureChange &F) {
               return !F.Old && report::findGauge(F.Metric)->Part ==
                                    report::Gauge::OfWhole;
             });
    };
    if (IsStored && any_of(D.Changes, GainsWhole))
      D.Warnings.push_back(formatv(
          "the baseline, from matlens {0}, holds only matrix operations; run "
          "`matlens check --update` to hold all the work, and add `--target "
          "as-built` to hold the code that the build ships",
          Old.Matlens));
    else if (Old.Matlens != New.Matlens || Old.Llvm != New.Llvm)
      D.Warnings.push_back(
          formatv("the old counts are from matlens {0} with LLVM {1}, the new "
                  "ones from matlens {2} with LLVM {3}",
                  Old.Matlens, Old.Llvm, New.Matlens, New.Llvm));
  }

  /// Reads the baseline afresh, since another update may have ended meanwhile.
  ExitStatus writeBaseline() {
    Expected<Baseline> Old = loadBaseline(Args);
    if (!Old)
      return abandon(Old.takeError());
    Baseline Next = baselineOf(New, Old->DefaultTriple);
    Baseline Kept = takeUnseen(*Old, New, Args);
    if (Args.Strict && Args.Asked.Functions.empty())
      append_range(Old->Functions, std::exchange(Kept, {}).Functions);
    if (!Kept.Functions.empty()) {
      if (auto Found = report::differences(New.MadeWith, Old->MadeWith);
          !Found.empty() && !New.MadeWith.empty() && !Old->MadeWith.empty())
        return refuse("the settings of the inputs", Found);
      if (Next.MadeWith.empty())
        Next.MadeWith = Old->MadeWith;
    }
    append_range(Next.Functions, Kept.Functions);
    append_range(Next.Inputs, Kept.Inputs);
    report::sortByKey(Next.Functions);
    if (Error Failed = writeFile(OldPath, printBaseline(Next)))
      return abandon(std::move(Failed));

    errs() << "matlens: wrote " << OldPath << " with "
           << counted(countFunctions(Next), "function");
    if (!Kept.Functions.empty())
      errs() << ", " << countFunctions(Kept) << " of them kept as they were";
    if (!Old->Functions.empty())
      errs() << "; against the old one: "
             << tally(report::diff(Old->Functions, New, {Args.Rules}).Changes);
    errs() << '\n';
    return Fine;
  }

  ExitStatus update(Baseline &Old) {
    if (!New.Failed.empty())
      return abandon(errorAt({OldPath}, "not written, since an input failed"));
    Baseline Unseen = takeUnseen(Old, New, Args);
    // A new baseline forgives everything but a budget.
    report::Diff D =
        report::diff(report::summarize(New), New,
                     {.Rules = Args.Rules, .Elsewhere = Unseen.Functions});
    if (D.Result != report::Outcome::Pass) {
      complain(
          errorAt({OldPath}, D.Result == report::Outcome::Fail
                                 ? "not written, since a budget is exceeded"
                                 : "not written, since a limit is wrong"));
      return conclude(std::move(D));
    }
    ExitStatus Written = Fine;
    withFileLocked(OldPath, [&] { Written = writeBaseline(); });
    if (Written != Fine)
      return Written;
    dropTextOnTerminal();
    return conclude(std::move(D));
  }

  void dropTextOnTerminal() {
    erase_if(Args.Outputs, [](const Output &O) {
      return O.As == Format::Text && O.Path == "-";
    });
  }

  ExitStatus write(report::Diff D) const {
    report::Report Name{.Inputs = {OldPath == "-" ? "<stdin>" : OldPath}};
    report::makePathsRelative(Name, Args.Asked.Root);
    D.Old = Name.Inputs[0];
    D.New = inputsOf(New);
    return writeDiff(D, New, Args);
  }

  ExitStatus conclude(report::Diff D) const {
    for (const std::string &Warning : D.Warnings)
      warn(Warning);
    for (const std::string &Problem : D.Errors)
      complain(errorAt({"matlens"}, Problem));
    ExitStatus Status = D.Result == report::Outcome::Fail   ? Rejected
                        : D.Result == report::Outcome::Pass ? Fine
                                                            : Failure;
    return std::max(Status, write(std::move(D)));
  }

  /// The outputs say so too, or those of the last run would still show a pass.
  ExitStatus abandon(Error Problem) {
    std::string Message = toString(std::move(Problem));
    errs() << Message << '\n';
    dropTextOnTerminal();
    write({.Matlens = MATLENS_VERSION,
           .Llvm = LLVM_VERSION_STRING,
           .Result = report::Outcome::Incomplete,
           .Failed = New.Failed,
           .Errors = {Message}});
    return Failure;
  }

  ExitStatus refuse(const std::string &What, ArrayRef<std::string> Clashes) {
    abandon(errorAt({OldPath},
                    What + " contradict the baseline: " + join(Clashes, "; ") +
                        "; an --update of all its files and functions would "
                        "record the new settings"));
    return WrongUsage;
  }

  static Error noMatrixCode(const Twine &Where) {
    return errorAt({"matlens"}, "there is no matrix code in " + Where +
                                    ", so there is nothing to compare");
  }

  Arguments Args;
  std::string OldPath;
  /// The old side is a baseline, and so may hold more files than a run reads.
  bool IsStored = false;
  report::Report New;
};

} // namespace

ExitStatus runDiff(Arguments Args) { return Gate(std::move(Args)).runDiff(); }
ExitStatus runCheck(Arguments Args) { return Gate(std::move(Args)).runCheck(); }

} // namespace matlens
