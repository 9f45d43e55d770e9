// Settles which machine a module is for.

#pragma once

#include "analyzer/input/Input.h"

namespace llvm {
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

/// Moves the functions of an x86-64 module that lack AMX to its reference CPU.
/// All move together, since the CPU decides how vectors are passed.
void retargetForAmx(llvm::Module &M);

} // namespace matlens
