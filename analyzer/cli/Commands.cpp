#include "analyzer/cli/Commands.h"

#include "analyzer/driver/Analyze.h"
#include "analyzer/render/Remarks.h"
#include "analyzer/render/Text.h"
#include "analyzer/report/Json.h"
#include "analyzer/report/Paths.h"
#include "lowering/graph/Place.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {
namespace {

ExitStatus complain(Error Problem) {
  if (!Problem)
    return Fine;
  errs() << toString(std::move(Problem)) << '\n';
  return Failure;
}

Error writeDirectly(const std::string &Path, StringRef Bytes) {
  std::error_code Problem;
  raw_fd_ostream OS(Path, Problem);
  if (Problem)
    return errorCodeToError(Problem);
  OS << Bytes;
  OS.flush();
  Problem = OS.error();
  OS.clear_error();
  return errorCodeToError(Problem);
}

/// The old file stays until the new one is complete.
Error replaceFile(const std::string &Path, StringRef Bytes) {
  Expected<sys::fs::TempFile> Next =
      sys::fs::TempFile::create(Path + ".%%%%%%.tmp");
  if (!Next)
    return Next.takeError();
  if (Error Problem = writeDirectly(Next->TmpName, Bytes))
    return joinErrors(std::move(Problem), Next->discard());
  return Next->keep(Path);
}

Error writeResult(const Arguments &Args, StringRef Bytes) {
  const std::string &Path = Args.Output;
  for (const std::string &Input : Args.Inputs)
    if (sys::fs::equivalent(Input, Path))
      return errorAt({Path}, "the output would overwrite an input");
  std::error_code Ignored;
  // A device or a pipe cannot be replaced, and a link should not be.
  bool IsFile =
      !fs::exists(Path, Ignored) || fs::is_regular_file(Path, Ignored);
  if (Error Problem =
          Path != "-" && IsFile
              ? replaceFile(fs::weakly_canonical(Path, Ignored), Bytes)
              : writeDirectly(Path, Bytes))
    return errorAt({Path == "-" ? "<stdout>" : Path},
                   "cannot write it: " + toString(std::move(Problem)));
  return Error::success();
}

std::string render(const report::Report &R, const Arguments &Args) {
  if (Args.As == Format::Json)
    return report::toJson(R);
  std::string Text;
  raw_string_ostream OS(Text);
  OS.enable_colors(Args.Output == "-" && sys::Process::StandardOutHasColors() &&
                   !sys::Process::GetEnv("NO_COLOR"));
  if (Args.As != Format::Text)
    printRemarks(R,
                 Args.As == Format::Yaml ? remarks::Format::YAML
                                         : remarks::Format::Bitstream,
                 OS);
  else if (Args.Command == Arguments::Verify)
    printVerdicts(R, OS);
  else
    printReport(R, OS);
  return Text;
}

void warnAboutUnusedOptions(const report::Report &R, const Request &Asked) {
  if (R.Functions.empty() && !Asked.Functions.empty())
    errs() << "matlens: warning: no function with matrix code matches "
              "--function\n";
  for (const std::string &Name : make_first_range(Asked.Settings))
    if (none_of(R.Functions, [&](const report::Function &F) {
          return is_contained(F.Parameters, Name);
        }))
      errs() << "matlens: warning: --set " << Name
             << ": no function has a parameter of that name\n";
}

/// What did not run, or was not lowered, never counts as a pass.
ExitStatus judge(const report::Report &R, const Arguments &Args) {
  bool Verifying = Args.Command == Arguments::Verify;
  ExitStatus Status = Verifying && R.Functions.empty() ? Failure : Fine;
  for (const report::Function &F : R.Functions)
    for (const report::Lowering &L : F.Lowerings) {
      auto Say = [&](ExitStatus Worse, const std::string &Why) {
        complain(errorAt({F.File, F.Line},
                         F.Name + ", target " + L.Target + ": " + Why));
        Status = std::max(Status, Worse);
      };
      if (Verifying && L.Verified->Result == report::Verdict::Wrong)
        Say(WrongValue, "wrong: " + L.Verified->Reason);
      else if (Verifying && L.Verified->Result == report::Verdict::NotRun)
        Say(Failure, "not run: " + L.Verified->Reason);
      else if (L.Status == "declined" && !L.Decisions.empty())
        Say(Failure, L.Decisions[0].Reason);
    }
  return Status;
}

ExitStatus reportOnInputs(const Arguments &Args) {
  report::Report All;
  ExitStatus Status = Fine;
  for (const std::string &Path : Args.Inputs) {
    Expected<report::Report> One = analyze(Path, Args.Asked);
    if (!One) {
      Status = complain(One.takeError());
      continue;
    }
    All.Matlens = One->Matlens;
    All.Llvm = One->Llvm;
    append_range(All.Inputs, One->Inputs);
    move(One->Functions, std::back_inserter(All.Functions));
  }
  // Half a report must not replace a whole one, but it is worth seeing.
  if (Status != Fine && (All.Inputs.empty() || Args.Output != "-"))
    return Status;
  warnAboutUnusedOptions(All, Args.Asked);
  Status = std::max(Status, complain(writeResult(Args, render(All, Args))));
  return std::max(Status, judge(All, Args));
}

ExitStatus lowerInput(const Arguments &Args) {
  Expected<std::string> Code = compile(Args.Inputs[0], Args.Asked, Args.Emit);
  return complain(Code ? writeResult(Args, *Code) : Code.takeError());
}

} // namespace

ExitStatus runCommand(Arguments Args) {
  bool IsBinary = Args.As == Format::Bitstream ||
                  Args.Emit == CodeKind::Bitcode ||
                  Args.Emit == CodeKind::Object;
  if (IsBinary && Args.Output == "-" &&
      sys::Process::StandardOutIsDisplayed()) {
    errs() << "matlens: error: this output is binary; name a file with -o\n";
    return WrongUsage;
  }
  if (Args.Asked.Root.empty())
    Args.Asked.Root = report::defaultRoot(Args.Inputs[0]);
  return Args.Command == Arguments::Lower ? lowerInput(Args)
                                          : reportOnInputs(Args);
}

} // namespace matlens
