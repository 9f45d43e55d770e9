#include "analyzer/plugin/Finish.h"

#include "analyzer/plugin/LlvmPass.h"
#include "lowering/OptOut.h"
#include "lowering/targets/AmxRegisters.h"
#include "lowering/targets/SpareLanes.h"

using namespace llvm;

namespace matlens {

void finishLowering(Function &F, FunctionAnalysisManager &FAM, Layout Order) {
  if (hasOptedOutMatrixCode(F))
    return runLlvmPass(F, FAM, Order);
  fillSpareLanes(F);
  assignTileRegisters(F);
}

} // namespace matlens
