// For a function that is too large for the literal reading: compares the
// lowered code with the original compiled for this machine. That knows no error
// bounds and no single accesses, so it proves less.

#pragma once

#include "analyzer/verify/Journal.h"
#include "analyzer/verify/Verify.h"

#include "llvm/Support/Error.h"

namespace matlens::run {

/// See verify().
struct CpuForms {
  const llvm::Module *Lowered = nullptr, *Shipped = nullptr;
};

/// For an original without matrix intrinsics. Ends the process if the lowered
/// code is wrong. An error means that nothing is known.
llvm::Error runNativeTrial(const llvm::Module &Original, CpuForms Code,
                           llvm::StringRef Symbol, const VerifyOptions &Opts,
                           Journal &Log);

} // namespace matlens::run
