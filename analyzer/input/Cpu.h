// Settles which machine a module is for.

#pragma once

#include "analyzer/input/InputOptions.h"

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
class Triple;
} // namespace llvm

namespace matlens {

/// Fails unless LLVM knows the triple, and \p Cpu is empty or one of its CPUs.
llvm::Error checkCpu(const llvm::Triple &Arch, const std::string &Cpu,
                     const std::string &Path);

/// Applies the options to the module and its functions. What neither they nor
/// the module say is clang's default.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
retarget(llvm::Module &M, const InputOptions &Opts);

/// For the module's triple and ABI. Functions that name a CPU keep theirs.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
machineFor(const llvm::Module &M, const std::string &Cpu);

} // namespace matlens
