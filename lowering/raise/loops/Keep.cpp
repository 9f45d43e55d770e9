// LLVM unrolls short loops completely while it simplifies a function, and a 3x3
// product would reach the engine as 27 scalar multiplies. This pass runs just
// before that unroller.

#include "lowering/raise/loops/Raise.h"

#include "lowering/raise/loops/Sequences.h"
#include "lowering/raise/loops/Steps.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr const char *KeptMark = "matlens.kept";
constexpr const char *NoUnrolling = "llvm.loop.unroll.disable";

/// The loop that ends just before \p L begins, if there is one.
Loop *loopBefore(const Loop &L, const LoopInfo &Loops) {
  for (BasicBlock *Block = L.getLoopPreheader(); Block;
       Block = Block->getSinglePredecessor())
    if (Loop *Other = Loops.getLoopFor(Block); Other != L.getParentLoop())
      return Other && Other->getParentLoop() == L.getParentLoop() ? Other
                                                                  : nullptr;
  return nullptr;
}

bool willBeRaised(Loop &Root, const loops::Facts &Of) {
  auto IsRaised = [&](const loops::Sequence &Code) {
    std::optional<loops::Nest> N = expectedToOptional(readNest(Code, Of));
    return N && isWorthRaising(*N);
  };
  Loop *Before = loopBefore(Root, Of.Loops);
  return IsRaised(loops::sequenceOf(Root)) ||
         (Before && loops::isNest(*Before) &&
          any_of(loops::findSequences(*Before, Of.SE, Of.Loops, Of.Dominators),
                 IsRaised));
}

struct KeepRolled : PassInfoMixin<KeepRolled> {
  bool *HasKept;

  PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                        LoopStandardAnalysisResults &Found,
                        LPMUpdater &) const {
    // A pragma of the user's has the last word.
    if (hasUnrollTransformation(&L) != TM_Unspecified ||
        !Found.SE.getSmallConstantMaxTripCount(&L))
      return PreservedAnalyses::all();
    for (Loop *Root = &L; Root && loops::isNest(*Root);
         Root = Root->getParentLoop()) {
      if (!willBeRaised(*Root, {Found.SE, Found.LI, Found.DT, Found.AA}))
        continue;
      LLVMContext &Context = L.getHeader()->getContext();
      auto Option = [&](const char *Name) {
        return MDNode::get(Context, MDString::get(Context, Name));
      };
      L.setLoopID(makePostTransformationMetadata(
          Context, L.getLoopID(), {}, {Option(KeptMark), Option(NoUnrolling)}));
      if (HasKept)
        *HasKept = true;
      break;
    }
    return PreservedAnalyses::all();
  }
};

} // namespace

void keepNestsRolled(LoopPassManager &Passes, bool *HasKept) {
  Passes.addPass(KeepRolled{.HasKept = HasKept});
}

void releaseNests(Function &F) {
  for (BasicBlock &Block : F) {
    Instruction *Branch = Block.getTerminator();
    MDNode *Options = Branch->getMetadata(LLVMContext::MD_loop);
    if (findOptionMDForLoopID(Options, KeptMark))
      Branch->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(F.getContext(), Options,
                                         {KeptMark, NoUnrolling}, {}));
  }
}

} // namespace matlens
