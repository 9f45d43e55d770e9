// LLVM's analyses, for the engine where it runs outside a pipeline.

#pragma once

#include "llvm/IR/PassManager.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace matlens {

class Analyses {
public:
  explicit Analyses(llvm::TargetMachine *Machine);
  ~Analyses();

  llvm::FunctionAnalysisManager &ofFunctions();

private:
  struct Managers;
  std::unique_ptr<Managers> Own;
};

} // namespace matlens
