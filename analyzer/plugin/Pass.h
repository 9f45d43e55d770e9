// The engine as an LLVM pass.

#pragma once

#include "lowering/support/Options.h"

#include "llvm/IR/PassManager.h"

namespace matlens {

class LoweringPass : public llvm::PassInfoMixin<LoweringPass> {
public:
  explicit LoweringPass(Options Opts) : Opts(std::move(Opts)) {}

  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM);
  /// No back end takes the intrinsics, so `optnone` must not skip this.
  static bool isRequired() { return true; }

private:
  Options Opts;
};

} // namespace matlens
