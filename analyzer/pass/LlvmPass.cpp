#include "analyzer/pass/LlvmPass.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"

using namespace llvm;

namespace matlens {

/// The option's own enum is private; it has Layout's size and values.
static cl::opt<Layout> &layoutOption() {
  return *static_cast<cl::opt<Layout> *>(
      cl::getRegisteredOptions()["matrix-default-layout"]);
}

Layout layoutOfLlvm() { return layoutOption().getValue(); }

void setLayoutOfLlvm(Layout Order) { layoutOption().setValue(Order); }

void runLlvmPass(Function &F, FunctionAnalysisManager &FAM, Layout Order) {
  setLayoutOfLlvm(Order);
  LowerMatrixIntrinsicsPass().run(F, FAM);
  FAM.invalidate(F, PreservedAnalyses::none());
}

} // namespace matlens
