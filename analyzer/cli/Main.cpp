#include "analyzer/cli/Commands.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"

using namespace matlens;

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
  return runCommand(std::move(*Args));
}
