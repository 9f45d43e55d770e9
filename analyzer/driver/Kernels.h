// The SPIR-V targets: from a function to a kernel, and from kernels to a file.

#pragma once

#include "analyzer/count/BlockRuns.h"
#include "analyzer/driver/Compile.h"
#include "analyzer/report/Report.h"
#include "lowering/support/Launch.h"

#include "llvm/IR/PassManager.h"

namespace matlens {

struct LoweredKernel {
  report::Lowering Counted;
  /// Nothing if the target declined, or if the function is a kernel already.
  std::optional<Launch> How;
  /// See isAboutMatrixCode().
  bool HasMatrixCode = true;
};

/// Adds the kernel for \p F to \p Into, a module from makeKernelModule().
llvm::Expected<LoweredKernel>
lowerToKernel(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
              const Options &Opts, const CountedCall &Call, llvm::Module &Into);

/// \p Kind is Assembly for text, else a binary. LLVM's back end may end the
/// process.
llvm::Expected<std::string> writeSpirv(llvm::Module &Kernels, Target Goal,
                                       CodeKind Kind);

} // namespace matlens
