// Loads a module into matlens-vulkan once, and sends it one case after another.

#pragma once

#include "analyzer/run/Trial.h"

namespace matlens::run {

/// The candidate refers to all arguments but the binary.
llvm::Expected<Candidate> prepareForVulkan(llvm::StringRef SpirvBinary,
                                           const Launch &How,
                                           const VerifyOptions &Opts,
                                           const Harness &H, Watcher &W);

} // namespace matlens::run
