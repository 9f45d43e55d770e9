// Loads a module into a device's runner once, and sends it one case after
// another. The candidate refers to all arguments but the binary.

#pragma once

#include "analyzer/verify/Trial.h"

namespace matlens::run {

llvm::Error addRunOnVulkan(Candidate &C, llvm::StringRef Binary,
                           const Launch &How, const VerifyOptions &Opts,
                           const Harness &H, Watcher &W);

/// Adds nothing if this machine has no OpenCL device that takes SPIR-V.
llvm::Error addRunOnOpenCl(Candidate &C, llvm::StringRef Binary,
                           const Launch &How, const VerifyOptions &Opts,
                           const Harness &H, Watcher &W);

} // namespace matlens::run
