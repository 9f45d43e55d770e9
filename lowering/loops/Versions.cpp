#include "lowering/loops/Versions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace matlens::loops {

Versions::Versions(Nest &N, ScalarEvolution &SE, LoopInfo &Loops,
                   DominatorTree &Dominators)
    : N(N), SE(SE), Loops(Loops), Dominators(Dominators),
      Expander(SE, "nest", /*PreserveLCSSA=*/false) {
  // The expander needs a preheader for each counter that it is asked for.
  for (Loop *L = N.Root; L; L = L->getParentLoop())
    if (!L->getLoopPreheader())
      InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr, false);
  Raised = N.Root->getLoopPreheader();
  Fallback = SplitBlock(Raised, end()->getIterator(), &Dominators, &Loops,
                        nullptr, "nest.fallback");
  end()->setDebugLoc(N.Root->getStartLoc());
  fallBackIf(ConstantInt::getFalse(Raised->getContext()));

  for (auto [Holds, Left, Right] : N.Conditions) {
    Value *First = hoist(Left), *Second = hoist(Right);
    fallBackIf(IRBuilder<>(end()).CreateICmp(
        CmpInst::getInversePredicate(Holds), First, Second));
  }
  Value *Overlap = nullptr;
  for (auto [A, B] : N.Apart) {
    std::array Ends{hoist(A.first), hoist(A.second), hoist(B.first),
                    hoist(B.second)};
    IRBuilder<> Plain(end());
    Value *StartsBefore = Plain.CreateICmpULT(Ends[0], Ends[3]);
    Value *Meet =
        Plain.CreateAnd(StartsBefore, Plain.CreateICmpULT(Ends[2], Ends[1]));
    Overlap = Overlap ? Plain.CreateOr(Overlap, Meet) : Meet;
  }
  if (Overlap)
    fallBackIf(Overlap);
}

void Versions::fallBackIf(Value *Condition) {
  BasicBlock *Test = Raised;
  Raised = SplitBlock(Test, end()->getIterator(), &Dominators, &Loops, nullptr,
                      "nest.raised");
  Guards.push_back(BranchInst::Create(Fallback, Raised, Condition));
  ReplaceInstWithInst(Test->getTerminator(), Guards.back());
  Dominators.insertEdge(Test, Fallback);
}

Value *Versions::hoist(Value *V) {
  auto *I = dyn_cast<Instruction>(V = N.follow(V));
  if (!I || !N.Root->contains(I))
    return V;
  if (Value *Known = Hoisted.lookup(I))
    return Known;
  Instruction *Copy = I->clone();
  for (Use &Operand : Copy->operands())
    Operand = hoist(Operand);
  Copy->setName(I->getName());
  Copy->insertBefore(end()->getIterator());
  return Hoisted[I] = Copy;
}

Value *Versions::hoist(const SCEV *S) {
  ValueToSCEVMapTy Copies;
  SCEVExprContains(S, [&](const SCEV *Part) {
    if (auto *Leaf = dyn_cast<SCEVUnknown>(Part))
      Copies[Leaf->getValue()] = SE.getUnknown(hoist(Leaf->getValue()));
    return false;
  });
  return Expander.expandCodeFor(SCEVParameterRewriter::rewrite(S, SE, Copies),
                                S->getType(), end());
}

void Versions::handOn(Instruction &Old, Value *New) { Results[&Old] = New; }

SmallVector<BranchInst *> Versions::finish() {
  formDedicatedExitBlocks(N.Root, &Dominators, &Loops, nullptr, false);
  BasicBlock *Exit = N.Root->getExitBlock();
  // With one way out, every use after the nest can go through a phi there.
  for (auto [Old, New] : Results) {
    auto IsLater = [&](Use &U) {
      auto *User = cast<Instruction>(U.getUser());
      return !N.Root->contains(User) &&
             (!isa<PHINode>(User) || User->getParent() != Exit);
    };
    if (none_of(Old->uses(), IsLater))
      continue;
    auto *Either =
        PHINode::Create(Old->getType(), 2, Old->getName(), Exit->begin());
    Either->addIncoming(Old, N.Root->getExitingBlock());
    Old->replaceUsesWithIf(Either, IsLater);
  }
  SE.forgetTopmostLoop(N.Root);
  for (PHINode &Phi : Exit->phis()) {
    Value *Old = Phi.getIncomingValue(0);
    SE.forgetValue(&Phi);
    Phi.addIncoming(Results.contains(Old) ? Results[Old] : Old, Raised);
  }
  end()->setSuccessor(0, Exit);
  Dominators.applyUpdates({{DominatorTree::Insert, Raised, Exit},
                           {DominatorTree::Delete, Raised, Fallback}});
  SE.forgetBlockAndLoopDispositions();
  return Guards;
}

} // namespace matlens::loops
