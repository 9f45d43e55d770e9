#include "lowering/raise/loops/SizeTests.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace matlens {

static constexpr StringLiteral Mark = "matlens.size";
static constexpr StringLiteral ChangesMark = "matlens.size.changes";

/// Sizes that follow the counter of such a loop are too small to gain.
static constexpr unsigned FewIterations = 16;
/// Each copy makes the function's analyses anew.
static constexpr unsigned MaxCopies = 16;

void markAsSizeTest(BranchInst &Test, bool Changes) {
  if (Changes)
    Test.setMetadata(ChangesMark, MDNode::get(Test.getContext(), {}));
  Test.setMetadata(Mark, MDNode::get(Test.getContext(), {}));
  // Only small sizes feel a jump.
  Test.setMetadata(LLVMContext::MD_prof,
                   MDBuilder(Test.getContext()).createLikelyBranchWeights());
}

/// \p IsShort is computed in the preheader.
static void addCopyWithoutTests(Loop &L, Value *IsShort, LoopInfo &Loops,
                                DominatorTree &Dominators) {
  BasicBlock *Fork = L.getLoopPreheader();
  BasicBlock *Preheader =
      SplitBlock(Fork, Fork->getTerminator(), &Dominators, &Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  cloneLoopWithPreheader(Preheader, Fork, &L, Copies, ".short", &Loops,
                         &Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);

  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Index : seq(Phi.getNumIncomingValues()))
        if (BasicBlock *From = Phi.getIncomingBlock(Index); L.contains(From)) {
          Value *Own = Phi.getIncomingValue(Index), *Copy = Copies.lookup(Own);
          Phi.addIncoming(Copy ? Copy : Own, cast<BasicBlock>(Copies[From]));
        }
  auto *Test = BranchInst::Create(cast<BasicBlock>(Copies[Preheader]),
                                  Preheader, IsShort);
  ReplaceInstWithInst(Fork->getTerminator(), Test);
  Test->setMetadata(Mark, MDNode::get(Test->getContext(), {}));

  for (BasicBlock *Block : Blocks)
    if (auto *Own = dyn_cast<BranchInst>(Block->getTerminator());
        Own && Own->hasMetadata(Mark) && Own->hasMetadata(ChangesMark)) {
      Own->setCondition(ConstantInt::getTrue(Own->getContext()));
      ConstantFoldTerminator(Block);
    }
}

static void spareShortLoop(BranchInst &Test, FunctionAnalysisManager &FAM) {
  Function &F = *Test.getFunction();
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  Loop *L = Loops.getLoopFor(Test.getParent());
  const SCEV *Taken = L ? SE.getBackedgeTakenCount(L) : SE.getCouldNotCompute();
  SCEVExpander Expander(SE, "short", /*PreserveLCSSA=*/false);
  if (!isa<SCEVCouldNotCompute, SCEVConstant>(Taken) &&
      Taken->getType()->getIntegerBitWidth() >= 8 && L->isLoopSimplifyForm() &&
      L->isSafeToClone() &&
      Expander.isSafeToExpandAt(Taken,
                                L->getLoopPreheader()->getTerminator())) {
    formLCSSARecursively(*L, Dominators, &Loops, &SE);
    IRBuilder<> B(L->getLoopPreheader()->getTerminator());
    Value *Count = Expander.expandCodeFor(Taken, nullptr, B.GetInsertPoint());
    Value *IsShort =
        B.CreateICmpULT(B.CreateFreeze(Count),
                        ConstantInt::get(Count->getType(), FewIterations));
    addCopyWithoutTests(*L, IsShort, Loops, Dominators);
  }
  Test.setMetadata(ChangesMark, nullptr);
  if (L)
    for (BasicBlock *Block : L->blocks())
      Block->getTerminator()->setMetadata(ChangesMark, nullptr);
}

void spareShortLoops(Function &F, FunctionAnalysisManager &FAM) {
  for (unsigned Made = 0; Made < MaxCopies; ++Made) {
    auto Found = find_if(F, [](const BasicBlock &Block) {
      return Block.getTerminator()->hasMetadata(ChangesMark);
    });
    if (Found == F.end())
      return;
    FAM.invalidate(F, PreservedAnalyses::none());
    spareShortLoop(*cast<BranchInst>(Found->getTerminator()), FAM);
    EliminateUnreachableBlocks(F);
    FAM.invalidate(F, PreservedAnalyses::none());
  }
}

void dropSizeTests(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Test = dyn_cast<BranchInst>(Block.getTerminator());
        Test && Test->hasMetadata(Mark))
      Test->setCondition(ConstantInt::getFalse(F.getContext()));
}

} // namespace matlens
