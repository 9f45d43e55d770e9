#include "analyzer/pass/Finish.h"

#include "analyzer/pass/LlvmPass.h"
#include "lowering/emit/LongBlocks.h"
#include "lowering/emit/SpareLanes.h"
#include "lowering/graph/OptOut.h"
#include "lowering/raise/loops/SizeTests.h"
#include "lowering/units/amx/Registers.h"

using namespace llvm;

namespace matlens {

void finishLowering(Function &F, FunctionAnalysisManager &FAM, Layout Order) {
  if (hasOptedOutMatrixCode(F))
    return runLlvmPass(F, FAM, Order);
  spareShortLoops(F, FAM);
  fillSpareLanes(F);
  assignTileRegisters(F);
  cutLongBlocks(F);
}

} // namespace matlens
