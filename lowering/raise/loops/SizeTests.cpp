#include "lowering/raise/loops/SizeTests.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace matlens {

static constexpr StringLiteral Mark = "matlens.size";

void markAsSizeTest(BranchInst &Test) {
  Test.setMetadata(Mark, MDNode::get(Test.getContext(), {}));
  // Only small sizes feel a jump.
  Test.setMetadata(LLVMContext::MD_prof,
                   MDBuilder(Test.getContext()).createLikelyBranchWeights());
}

void dropSizeTests(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Test = dyn_cast<BranchInst>(Block.getTerminator());
        Test && Test->hasMetadata(Mark))
      Test->setCondition(ConstantInt::getFalse(F.getContext()));
}

} // namespace matlens
