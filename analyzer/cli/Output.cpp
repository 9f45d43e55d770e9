#include "analyzer/cli/Output.h"

#include "analyzer/render/Table.h"
#include "lowering/graph/Place.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {
namespace {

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

Error replaceFile(const std::string &Path, StringRef Bytes) {
  Expected<sys::fs::TempFile> Next =
      sys::fs::TempFile::create(Path + ".%%%%%%.tmp");
  if (!Next)
    return Next.takeError();
  if (Error Problem = writeDirectly(Next->TmpName, Bytes))
    return joinErrors(std::move(Problem), Next->discard());
  return Next->keep(Path);
}

} // namespace

ExitStatus complain(Error Problem) {
  if (!Problem)
    return Fine;
  errs() << toString(std::move(Problem)) << '\n';
  return Failure;
}

void warn(const Twine &Text) {
  errs() << "matlens: warning: " << printable(Text.str()) << '\n';
}

ExitStatus checkOutputs(const Arguments &Args) {
  std::vector<std::string> Read = Args.Whole.Inputs;
  append_values(Read, Args.BaselineFile, Args.ConfigFile,
                Args.Asked.TuningFile);
  for (const Output &O : Args.Outputs) {
    bool IsBinary =
        O.As == Format::Bitstream ||
        (Args.Emit != CodeKind::Ir && Args.Emit != CodeKind::Assembly);
    if (IsBinary && O.Path == "-" && sys::Process::StandardOutIsDisplayed()) {
      errs() << "matlens: error: this output is binary; name a file with -o\n";
      return WrongUsage;
    }
    for (const std::string &Input : Read)
      if (O.Path != "-" &&
          (O.Path == Input || sys::fs::equivalent(Input, O.Path)))
        return complain(
            errorAt({O.Path}, "the output would overwrite an input"));
  }
  return Fine;
}

Error writeFile(const std::string &Path, StringRef Bytes) {
  std::error_code Ignored;
  // A device or a pipe cannot be replaced, and a link should not be.
  bool IsFile =
      !fs::exists(Path, Ignored) || fs::is_regular_file(Path, Ignored);
  if (Error Problem = Path != "-" && IsFile
                          ? replaceFile(report::resolve(Path), Bytes)
                          : writeDirectly(Path, Bytes))
    return errorAt({Path == "-" ? "<stdout>" : Path},
                   "cannot write it: " + toString(std::move(Problem)));
  return Error::success();
}

ExitStatus writeOutputs(const Arguments &Args,
                        function_ref<void(Format, raw_ostream &)> Render) {
  ExitStatus Status = Fine;
  for (const Output &O : Args.Outputs) {
    std::string Bytes;
    raw_string_ostream OS(Bytes);
    OS.enable_colors(O.Path == "-" && sys::Process::StandardOutHasColors() &&
                     !sys::Process::GetEnv("NO_COLOR"));
    Render(O.As, OS);
    Status = std::max(Status, complain(writeFile(O.Path, Bytes)));
  }
  return Status;
}

} // namespace matlens
