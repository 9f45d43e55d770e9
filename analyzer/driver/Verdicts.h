// Hands one lowering of one function to the verifier, in each form that a user
// may come to run.

#pragma once

#include "analyzer/driver/Kernels.h"
#include "analyzer/verify/Device.h"

namespace matlens {

/// \p Lowered is the module as the engine leaves it; for `stock`, as LLVM's
/// pass gets it. It is not changed.
report::Verification verifyOnCpu(const Input &In, const Request &Asked,
                                 const Options &Engine, llvm::Module &Lowered,
                                 const report::Function &F,
                                 const report::Lowering &L);

/// \p Own holds the kernel alone. \p Device runs it too, or else a warning
/// says why not.
report::Verification verifyAsKernel(const Input &In, const Request &Asked,
                                    const Options &Engine, llvm::Module &Own,
                                    const report::Function &F,
                                    const LoweredKernel &Kernel,
                                    const std::optional<VulkanDevice> &Device);

} // namespace matlens
