#include "analyzer/count/UsedLanes.h"

#include "lowering/graph/Operations.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace matlens {

static bool worksByLane(const Instruction &I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) ||
           Call->getIntrinsicID() == Intrinsic::arithmetic_fence;
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, PHINode>(I);
}

static bool isFollowed(const Instruction &I) {
  return isa<FixedVectorType>(I.getType()) &&
         (worksByLane(I) || isa<ShuffleVectorInst, InsertElementInst>(I));
}

/// The lanes of a vector operand that its user needs for the lanes \p Wanted.
static APInt lanesNeededOf(const Use &Operand, const APInt &Wanted) {
  auto &User = *cast<Instruction>(Operand.getUser());
  unsigned Lanes = elementCount(Operand->getType());
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&User)) {
    std::array<APInt, 2> Sides;
    getShuffleDemandedElts(Lanes, Shuffle->getShuffleMask(), Wanted, Sides[0],
                           Sides[1], /*AllowUndefElts=*/true);
    return Sides[Operand.getOperandNo()];
  }
  auto *Index =
      dyn_cast<ConstantInt>(User.getOperand(User.getNumOperands() - 1));
  if (Index && Index->getValue().ult(Lanes)) {
    APInt Picked = APInt::getOneBitSet(Lanes, Index->getZExtValue());
    if (isa<ExtractElementInst>(User))
      return Picked;
    if (isa<InsertElementInst>(User))
      return Wanted & ~Picked;
  }
  if (auto *Call = dyn_cast<IntrinsicInst>(&User);
      Call && Call->getIntrinsicID() == Intrinsic::masked_store &&
      Operand.getOperandNo() == 0)
    return possiblyDemandedEltsInMask(Call->getArgOperand(2));
  return isFollowed(User) && Wanted.getBitWidth() == Lanes
             ? Wanted
             : APInt::getAllOnes(Lanes);
}

UsedLanes findUsedLanes(const Function &F) {
  UsedLanes Used;
  SetVector<const Instruction *> Pending;
  for (const Instruction &I : instructions(F))
    if (isFollowed(I))
      Used[&I] = APInt::getZero(elementCount(I.getType()));
    else
      Pending.insert(&I);
  while (!Used.empty() && !Pending.empty()) {
    const Instruction *User = Pending.pop_back_val();
    for (const Use &Operand : User->operands()) {
      auto Source = Used.find(dyn_cast<Instruction>(Operand));
      if (Source == Used.end())
        continue;
      APInt Needed = lanesNeededOf(Operand, Used.lookup(User));
      if (!Needed.isSubsetOf(Source->second))
        Pending.insert(Source->first);
      Source->second |= Needed;
    }
  }
  return Used;
}

} // namespace matlens
