// All floating-point work is data work. An integer is data if it comes from
// data and goes to data: from a load, say, to a store. So neither `i * n + j`
// nor `n - 1` is, though `n` may have been loaded.

#include "analyzer/count/DataWork.h"

#include "analyzer/count/Instructions.h"
#include "analyzer/count/LibraryCalls.h"
#include "analyzer/count/UnitInstructions.h"
#include "lowering/graph/Tags.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace matlens {
namespace {

using Instructions = DenseSet<const Instruction *>;

bool isInteger(const Value *V) { return V->getType()->isIntOrIntVectorTy(); }

bool involvesReals(const Instruction &I) {
  auto IsReal = [](const Value *V) { return V->getType()->isFPOrFPVectorTy(); };
  return IsReal(&I) || any_of(I.operand_values(), IsReal);
}

/// Its result follows from its operands.
bool computes(const Instruction &I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->doesNotAccessMemory() && !Call->getType()->isVoidTy();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, PHINode, ShuffleVectorInst, InsertElementInst,
             ExtractElementInst, ExtractValueInst, InsertValueInst>(I);
}

/// The integers that \p Pending come from, and those themselves.
Instructions sourcesOf(SmallVector<const Value *> Pending) {
  Instructions Found;
  while (!Pending.empty())
    if (auto *I = dyn_cast<Instruction>(Pending.pop_back_val());
        I && (isInteger(I) || I->getType()->isAggregateType()) &&
        Found.insert(I).second && computes(*I))
      append_range(Pending, I->operand_values());
  return Found;
}

Instructions resultsOf(SmallVector<const Value *> Pending) {
  Instructions Found;
  for (const Value *Seed : Pending)
    if (auto *I = dyn_cast<Instruction>(Seed))
      Found.insert(I);
  while (!Pending.empty())
    for (const User *U : Pending.pop_back_val()->users())
      if (auto &I = *cast<Instruction>(U); computes(I) &&
                                           !I.getType()->isPtrOrPtrVectorTy() &&
                                           Found.insert(&I).second)
        Pending.push_back(&I);
  return Found;
}

Instructions findControl(const Function &F, const LoopInfo &Loops) {
  SmallVector<const Value *> Uses;
  for (const Instruction &I : instructions(F)) {
    const Loop *Around = Loops.getLoopFor(I.getParent());
    if (isa<GetElementPtrInst, AllocaInst, IntToPtrInst>(I) ||
        (I.isTerminator() && !isa<CallBase>(I) && Around &&
         Around->isLoopExiting(I.getParent())))
      append_range(Uses, I.operand_values());
    else
      append_range(Uses, factorsOf(I));
  }
  return sourcesOf(std::move(Uses));
}

/// Where there are loops, a lone integer that decides a branch is a size.
Instructions findTested(const Function &F, const LoopInfo &Loops) {
  SmallVector<const Value *> Conditions;
  for (const BasicBlock &Block : F)
    if (auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
        Branch && Branch->isConditional() && !Loops.empty())
      Conditions.push_back(Branch->getCondition());
  return sourcesOf(std::move(Conditions));
}

/// Whether the integers among its operands leave as data.
bool takesData(const Instruction &I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && (Call->isAssumeLikeIntrinsic() || isBlockMove(I)))
    return false;
  return isa<StoreInst, ReturnInst, AtomicRMWInst>(I) || involvesReals(I) ||
         (isa<CallBase>(I) && !computes(I)) || I.getType()->isX86_AMXTy();
}

} // namespace

DataWork::DataWork(const Function &F, const LoopInfo &Loops)
    : Control(findControl(F, Loops)) {
  SmallVector<const Value *> Origins, ArrayElements, Doubtful, Sinks;
  bool IsFormula = Loops.empty();
  Instructions Tested = findTested(F, Loops);
  for (const Instruction &I : instructions(F)) {
    const Value *Pointer = getLoadStorePointerOperand(&I);
    const Loop *Around = Loops.getLoopFor(I.getParent());
    if (Pointer && Around &&
        !Around->getOutermostLoop()->isLoopInvariant(Pointer))
      Elements.insert(&I);
    IsFormula &= !I.mayReadOrWriteMemory();
    bool IsOrigin =
        isa<LoadInst>(I) ? isElement(I) || (!steers(I) && !Tested.contains(&I))
        : computes(I)
            ? involvesReals(I) || any_of(I.operand_values(),
                                         [](const Value *V) {
                                           return V->getType()->isX86_AMXTy();
                                         })
            : isa<CallBase>(I) && !steers(I);
    if (IsOrigin && !I.getType()->isPtrOrPtrVectorTy())
      Origins.push_back(&I);
    if (isa<LoadInst>(I) && isElement(I) && !steers(I))
      ArrayElements.push_back(&I);
    bool IsPlainCall = isa<CallBase>(I) && !isa<IntrinsicInst>(I);
    if (IsPlainCall || (I.isTerminator() && !isa<ReturnInst>(I)))
      append_range(Doubtful, I.operand_values());
    else if (takesData(I))
      append_range(Sinks, I.operand_values());
  }
  // What is tested or handed to a call is data if it is of an array, and else a
  // size.
  Instructions FromArrays = resultsOf(std::move(ArrayElements));
  copy_if(Doubtful, std::back_inserter(Sinks), [&](const Value *V) {
    return V->getType()->isVectorTy() ||
           FromArrays.contains(dyn_cast<Instruction>(V));
  });
  // The parameters of a function that only computes are its data.
  for (const Argument &A : F.args())
    if (A.getType()->isVectorTy() || (IsFormula && isInteger(&A)))
      Origins.push_back(&A);
  Instructions FromData = resultsOf(std::move(Origins)),
               ToData = sourcesOf(std::move(Sinks));

  auto IsData = [&](const Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    return FromData.contains(I) && ToData.contains(I);
  };
  for (const Instruction &I : instructions(F)) {
    bool Counts = false;
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      const Value *Stored = Store->getValueOperand();
      Counts =
          !Stored->getType()->isPtrOrPtrVectorTy() &&
          (!isInteger(Stored) || isElement(I) || IsData(Stored) ||
           (Stored->getType()->isVectorTy() && isa<Argument>(Stored)) ||
           (isa<Constant>(Stored) &&
            !isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()))));
    } else if (isa<LoadInst>(I)) {
      Counts = !I.getType()->isPtrOrPtrVectorTy() &&
               (!isInteger(&I) || isElement(I) || IsData(&I));
    } else if (computes(I)) {
      Counts = involvesReals(I) || IsData(&I);
    } else {
      Counts = isBlockMove(I) || mathFlopsOf(I) || isa<AtomicRMWInst>(I) ||
               asUnitInstruction(I, 1) || accessesVectors(I);
    }
    if (std::optional<Tag> Own = tagOf(I))
      Counts = !Own->Needs && !I.isTerminator();
    if (Counts)
      Data.insert(&I);
  }
}

} // namespace matlens
