// Lowers a module for each target that was asked for.

#pragma once

#include "analyzer/driver/Calls.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// What `--set` gives for the parameters of \p F.
ParameterValues valuesFor(const report::Function &F, const Request &Asked);

/// Gives `spirv-khr` the shapes and the subgroup size of the Vulkan device.
llvm::Error useDevice(Options &Opts);

bool defines(const llvm::Module &M, llvm::StringRef Symbol);

/// Adds the target's lowering to each of \p Functions, or for a request that
/// runs code, to those that have matrix code. Only kernels have `whole` yet.
llvm::Error addLowerings(const Input &In, const Request &Asked,
                         const std::string &TargetName, Calls &Counted,
                         std::vector<report::Function> &Functions);

} // namespace matlens
