#include "lowering/raise/loops/Versions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace matlens::loops {

Versions::Versions(Nest &N, ScalarEvolution &SE, LoopInfo &Loops,
                   DominatorTree &Dominators)
    : N(N), SE(SE), Loops(Loops), Dominators(Dominators),
      Expander(SE, "nest", /*PreserveLCSSA=*/false) {
  Raised = N.Root->getLoopPreheader();
  Fallback = SplitBlock(Raised, end()->getIterator(), &Dominators, &Loops,
                        nullptr, "nest.fallback");
  end()->setDebugLoc(N.Root->getStartLoc());
  fallBackIf(ConstantInt::getFalse(Raised->getContext()));

  // The overlap checks at the end of the path share one branch.
  Value *Overlap = nullptr;
  for (const Condition &C : N.Conditions) {
    Value *Fails =
        std::visit([&](const auto &Test) { return fails(Test); }, C.Test);
    if (C.At != EndOfPath || std::holds_alternative<Comparison>(C.Test))
      fallBackIf(Fails);
    else
      Overlap = Overlap ? IRBuilder<>(end()).CreateOr(Overlap, Fails) : Fails;
  }
  if (Overlap)
    fallBackIf(Overlap);
}

Value *Versions::fails(const Comparison &Test) {
  Value *Left = hoist(Test.Left), *Right = hoist(Test.Right);
  return IRBuilder<>(end()).CreateICmp(CmpInst::getInversePredicate(Test.Holds),
                                       Left, Right);
}

Value *Versions::fails(const Apart &Test) {
  std::array Ends{hoist(Test.First.first), hoist(Test.First.second),
                  hoist(Test.Second.first), hoist(Test.Second.second)};
  IRBuilder<> Plain(end());
  Value *StartsBefore = Plain.CreateICmpULT(Ends[0], Ends[3]);
  return Plain.CreateAnd(StartsBefore, Plain.CreateICmpULT(Ends[2], Ends[1]));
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
