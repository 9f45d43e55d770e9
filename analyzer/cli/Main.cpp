#include "analyzer/cli/Commands.h"
#include "analyzer/cli/Output.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"

using namespace matlens;

static ExitStatus run(Arguments Args) {
  if (ExitStatus Refused = guardOutputs(Args))
    return Refused;
  // Results that also go to a file are worth finishing.
  if (!Args.Update && !(Args.Asked.Bench && Args.Asked.Bench->Tune) &&
      llvm::all_of(Args.Outputs, [](const Output &O) { return O.Path == "-"; }))
    endWithReaderOfOutput();
  switch (Args.Run) {
  case Command::Lower:
    return runLower(std::move(Args));
  case Command::Diff:
    return runDiff(std::move(Args));
  case Command::Check:
    return runCheck(std::move(Args));
  case Command::Remarks:
    return runRemarks(Args);
  default:
    return runReport(Args);
  }
}

int main(int Count, char **Words) {
  std::variant<Arguments, ExitStatus> Parsed = parseArguments(Count, Words);
  auto *Args = std::get_if<Arguments>(&Parsed);
  if (!Args)
    return *std::get_if<ExitStatus>(&Parsed);

  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  // Or the bitcode reader would verify a module, and abort on an invalid one,
  // before we can say what is wrong with it.
  const std::array LlvmOptions = {"matlens",
                                  "-disable-auto-upgrade-debug-info"};
  llvm::cl::ParseCommandLineOptions(LlvmOptions.size(), LlvmOptions.data());
  return run(std::move(*Args));
}
