#include "analyzer/plugin/Finish.h"

#include "lowering/OptOut.h"
#include "lowering/targets/AmxRegisters.h"
#include "lowering/targets/SpareLanes.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"

using namespace llvm;

namespace matlens {

void runLlvmPass(Function &F, FunctionAnalysisManager &FAM, Layout Order) {
  cl::getRegisteredOptions()["matrix-default-layout"]->addOccurrence(
      0, "matrix-default-layout", nameOf(Order));
  LowerMatrixIntrinsicsPass().run(F, FAM);
  FAM.invalidate(F, PreservedAnalyses::none());
}

void finishLowering(Function &F, FunctionAnalysisManager &FAM, Layout Order) {
  if (hasOptedOutMatrixCode(F))
    return runLlvmPass(F, FAM, Order);
  fillSpareLanes(F);
  assignTileRegisters(F);
}

} // namespace matlens
