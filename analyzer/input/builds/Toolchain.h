// Finds the system headers of the compiler that a build names.

#pragma once

#include "analyzer/input/builds/BuildStep.h"

namespace matlens {

/// Absolute and without links; empty if it is not on this machine.
std::string findCompiler(const BuildStep &Step);

/// Flags that lead clang to the headers, from where the compiler lies. It is
/// run and asked only if its path matches one of the globs of \p MayRun.
Words toolchainFlags(const BuildStep &Step, llvm::ArrayRef<std::string> MayRun);

} // namespace matlens
