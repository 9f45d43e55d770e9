// `diff` and `check`.

#include "analyzer/cli/Commands.h"
#include "analyzer/cli/Formats.h"
#include "analyzer/cli/Output.h"
#include "analyzer/input/builds/BuildFlags.h"
#include "analyzer/input/clang/Language.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/report/gate/Baseline.h"
#include "analyzer/report/gate/Recorded.h"
#include "analyzer/report/gate/Rules.h"
#include "analyzer/report/gate/Update.h"
#include "analyzer/report/tables/Words.h"
#include "analyzer/support/JsonFile.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace matlens {
namespace {

using report::Baseline;

/// Puts the rules of the config before those of the flags.
Error loadConfig(Arguments &Args) {
  if (Args.ConfigFile.empty())
    return Error::success();
  Expected<std::vector<report::Rule>> Rules =
      readJsonFile(Args.ConfigFile, report::readRules);
  if (Rules)
    Args.Rules.insert(Args.Rules.begin(), Rules->begin(), Rules->end());
  return Rules.takeError();
}

/// Reads the inputs under the old side's settings and those given on top.
std::optional<report::Report> readLike(const Baseline &Old, StringRef OldName,
                                       Arguments &Args) {
  report::Settings InEffect = report::overlay(Old.MadeWith, Args.Given);
  Args.Asked.Input.DefaultTriple = Old.DefaultTriple;
  Error Invalid = applySettings(InEffect, Args.Asked);
  if (Words &Flags = Args.Asked.Input.ClangFlags;
      !Invalid && !Args.Given.contains(report::ClangSetting))
    Invalid = screenRecordedFlags(Flags).moveInto(Flags);
  if (Invalid) {
    complain(errorAt({OldName.str()}, "this matlens cannot use its settings: " +
                                          toString(std::move(Invalid))));
    return std::nullopt;
  }
  // A limit on a figure that nothing computes could never fail.
  for (const report::Gauge &G : report::gauges())
    Args.Asked.Estimate |= G.Part == G.OfEstimate &&
                           any_of(Args.Rules, [&](const report::Rule &R) {
                             return R.Metric == G.Name && R.Sets.Ignore != true;
                           });
  std::optional<report::Report> New = readInputs(Args, InEffect);
  if (New)
    for (const report::Function &F : New->Functions)
      for (const report::Lowering &L : F.Lowerings)
        if (L.Target == StockTarget && L.isDeclined()) {
          complain(errorAt({F.File, F.Line}, F.Name + ": " + L.whyDeclined()));
          New->Failed.push_back(F.File);
        }
  return New;
}

std::vector<std::string> clashes(const report::Report &New,
                                 const Baseline &Old) {
  if (New.MadeWith.empty() || Old.MadeWith.empty())
    return {};
  return report::differences(New.MadeWith, Old.MadeWith);
}

report::Diff compareWith(Baseline Old, const report::Report &New,
                         const Arguments &Args) {
  erase_if(Old.Functions, [&](const report::Summary &S) {
    return !isSelected(S.Symbol, Args.Asked.Functions);
  });
  report::Diff D = report::diff(Old.Functions, New, Args.Rules);
  D.New = inputsOf(New);
  if (Old.Matlens != New.Matlens || Old.Llvm != New.Llvm)
    D.Warnings.push_back(
        formatv("the old counts are from matlens {0} with LLVM {1}, the new "
                "ones from matlens {2} with LLVM {3}",
                Old.Matlens, Old.Llvm, New.Matlens, New.Llvm));
  // Further targets are only new rows, which say so themselves.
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

ExitStatus conclude(report::Diff D, const std::string &OldPath,
                    const report::Report &New, const Arguments &Args) {
  report::Report Name{.Inputs = {OldPath == "-" ? "<stdin>" : OldPath}};
  report::makePathsRelative(Name, Args.Asked.Root);
  D.Old = Name.Inputs[0];
  for (const std::string &Warning : D.Warnings)
    warn(Warning);
  return std::max(writeDiff(D, New, Args),
                  D.Result == report::Outcome::Fail   ? Rejected
                  : D.Result == report::Outcome::Pass ? Fine
                                                      : Failure);
}

Expected<Baseline> adoptBaseline(const MemoryBuffer &File,
                                 const Arguments &Args) {
  auto Adopt = [&](std::string &Name) {
    Name = report::adoptPath(Name, Args.Whole.Moved, Args.Asked.Root);
  };
  Expected<Baseline> Old = readJson(File, report::readBaseline);
  if (Old) {
    for (report::Summary &S : Old->Functions)
      Adopt(S.File);
    for_each(Old->Inputs, Adopt);
  }
  return Old;
}

/// An empty file, as from mktemp, has nothing to lose.
Expected<Baseline> loadBaseline(const Arguments &Args) {
  if (uint64_t Size = 0;
      sys::fs::file_size(Args.BaselineFile, Size) || Size == 0) {
    if (Args.Update)
      return Baseline{.DefaultTriple = sys::getDefaultTargetTriple()};
    return errorAt({Args.BaselineFile},
                   "there is no baseline; --update writes it");
  }
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Args.BaselineFile);
  return File ? adoptBaseline(**File, Args) : File.takeError();
}

ExitStatus refuse(const std::string &BaselineFile, const std::string &What,
                  ArrayRef<std::string> Clashes) {
  complain(errorAt({BaselineFile},
                   What + " contradict the baseline: " + join(Clashes, "; ") +
                       "; an --update of all its files and functions would "
                       "record the new settings"));
  return WrongUsage;
}

size_t countFunctions(const Baseline &B) {
  std::set<report::FunctionKey> Distinct;
  for (const report::Summary &S : B.Functions)
    Distinct.insert(S);
  return Distinct.size();
}

report::FileKind kindOfFile(const std::string &Path) {
  Language::Family Written = languageOf(Path).Is;
  return Written == Language::Source ? report::FileKind::Source
         : Written == Language::Ir   ? report::FileKind::Ir
                                     : report::FileKind::Other;
}

/// Reads the baseline afresh, since another update may have ended meanwhile.
ExitStatus writeBaseline(const report::Report &New, const Arguments &Args) {
  Expected<Baseline> Old = loadBaseline(Args);
  if (!Old)
    return complain(Old.takeError());
  Baseline Next = baselineOf(New, Old->DefaultTriple);
  Baseline Kept =
      takeUnseen(*Old, New, Args.Asked.Root, kindOfFile, [&](StringRef Symbol) {
        return isSelected(Symbol, Args.Asked.Functions);
      });
  if (!Kept.Functions.empty()) {
    // One baseline has one set of settings.
    if (auto Found = clashes(New, *Old); !Found.empty())
      return refuse(Args.BaselineFile, "the settings of the inputs", Found);
    if (Next.MadeWith.empty())
      Next.MadeWith = Old->MadeWith;
  }
  append_range(Next.Functions, Kept.Functions);
  append_range(Next.Inputs, Kept.Inputs);
  report::sortByKey(Next.Functions);
  if (Error Failed = writeFile(Args.BaselineFile, printBaseline(Next)))
    return complain(std::move(Failed));

  errs() << "matlens: wrote " << Args.BaselineFile << " with "
         << counted(countFunctions(Next), "function");
  if (!Kept.Functions.empty())
    errs() << ", " << countFunctions(Kept) << " of them kept as they were";
  if (!Old->Functions.empty())
    errs() << "; against the old one: " << tally(compareWith(*Old, New, Args));
  errs() << '\n';
  return Fine;
}

ExitStatus update(const report::Report &New, const Arguments &Args) {
  if (!New.Failed.empty())
    return complain(
        errorAt({Args.BaselineFile}, "not written, since an input failed"));
  report::Diff D = report::diff(report::summarize(New), New, Args.Rules);
  D.New = inputsOf(New);
  // A new baseline forgives everything but a budget.
  if (D.Result != report::Outcome::Pass) {
    complain(errorAt({Args.BaselineFile},
                     "not written, since a budget is exceeded"));
    return conclude(std::move(D), Args.BaselineFile, New, Args);
  }
  ExitStatus Written = Fine;
  withFileLocked(Args.BaselineFile,
                 [&] { Written = writeBaseline(New, Args); });
  if (Written != Fine)
    return Written;
  Arguments ToFiles = Args;
  erase_if(ToFiles.Outputs, [](const Output &O) {
    return O.As == Format::Text && O.Path == "-";
  });
  return conclude(std::move(D), Args.BaselineFile, New, ToFiles);
}

/// A baseline as it is; anything else as if a baseline were made of it.
std::optional<Baseline> readOldSide(Arguments Args, const std::string &Path,
                                    std::vector<std::string> &Failed) {
  std::unique_ptr<MemoryBuffer> File;
  // A remark file may be larger than any other, and a source may be empty.
  if (!sys::fs::is_directory(Path) && !hasRemarkName(Path) &&
      !hasSourceName(Path)) {
    if (complain(readFile(Path).moveInto(File)) != Fine)
      return std::nullopt;
    if (isJson(*File) && report::isBaseline(File->getBuffer())) {
      Expected<Baseline> Old = adoptBaseline(*File, Args);
      if (complain(Old.takeError()) != Fine)
        return std::nullopt;
      return std::move(*Old);
    }
  }
  Args.Whole.Inputs = {Path};
  Args.Whole.Contents = File.get();
  std::optional<report::Report> Old = readLike({}, Path, Args);
  if (!Old)
    return std::nullopt;
  Failed = Old->Failed;
  return baselineOf(*Old, "");
}

ExitStatus sayNoMatrixCode(const Twine &Where) {
  return complain(errorAt({"matlens"}, "there is no matrix code in " + Where +
                                           ", so there is nothing to compare"));
}

} // namespace

ExitStatus runDiff(Arguments Args) {
  if (Error Invalid = loadConfig(Args))
    return complain(std::move(Invalid));
  std::vector<std::string> &Inputs = Args.Whole.Inputs;
  std::string OldPath = Inputs[0];
  Inputs.erase(Inputs.begin());

  std::vector<std::string> Failed;
  std::optional<Baseline> Old = readOldSide(Args, OldPath, Failed);
  if (!Old)
    return Failure;
  std::optional<report::Report> New = readLike(*Old, OldPath, Args);
  if (!New)
    return Failure;
  if (Old->Functions.empty() && New->Functions.empty())
    return sayNoMatrixCode("either input");
  append_range(New->Failed, Failed);
  return conclude(compareWith(std::move(*Old), *New, Args), OldPath, *New,
                  Args);
}

ExitStatus runCheck(Arguments Args) {
  if (Error Invalid = loadConfig(Args))
    return complain(std::move(Invalid));
  const std::string &Path = Args.BaselineFile;
  Baseline Old;
  if (Error Invalid = loadBaseline(Args).moveInto(Old))
    return complain(std::move(Invalid));

  report::nameNativeCpu(Args.Given, sys::getHostCPUName().str());
  // One baseline has one set of settings, so only a whole one can change them.
  if ((!Args.Update || !Args.Asked.Functions.empty()) &&
      !Old.MadeWith.empty()) {
    if (auto Found = report::contradictions(Args.Given, Old.MadeWith);
        !Found.empty())
      return refuse(Path, "the flags", Found);
    // Flags for clang that the command line repeats are the user's own.
    std::erase_if(Args.Given, [](const auto &Setting) {
      return Setting.first != report::ClangSetting;
    });
  }
  std::optional<report::Report> New = readLike(Old, Path, Args);
  if (!New)
    return Failure;
  if (New->Functions.empty())
    return sayNoMatrixCode("the inputs");
  if (Args.Update)
    return update(*New, Args);
  if (auto Found = clashes(*New, Old); !Found.empty())
    return refuse(Path, "the settings of the inputs", Found);
  return conclude(compareWith(std::move(Old), *New, Args), Path, *New, Args);
}

} // namespace matlens
