#include "analyzer/count/LoopControl.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr unsigned MaxExpressionDepth = 16;

const APInt *integerOf(Known K) {
  auto *Number = dyn_cast_or_null<ConstantInt>(K.Number);
  return Number ? &Number->getValue() : nullptr;
}

/// Both sides of a comparison in one iteration.
struct Sides {
  Known Left, Right;
  bool comparable() const {
    return integerOf(Left) && integerOf(Right) && Left.Base == Right.Base;
  }
};

/// The first iteration in which `Left Exits Right` holds.
std::optional<uint64_t> firstExit(CmpInst::Predicate Exits, Sides First,
                                  Sides Second) {
  if (!First.comparable() || !Second.comparable())
    return std::nullopt;
  if (First.Left.Base)
    Exits = ICmpInst::getSignedPredicate(Exits);
  const APInt &Left = *integerOf(First.Left), &Right = *integerOf(First.Right);
  if (ICmpInst::compare(Left, Right, Exits))
    return 0;

  // How far Left - Right has to move, and by how much it does each time.
  APInt Drift =
      *integerOf(Second.Left) - *integerOf(Second.Right) - (Left - Right);
  if (Drift.isZero())
    return std::nullopt;
  if (Exits == CmpInst::ICMP_NE)
    return 1;
  bool Rises = Drift.isStrictlyPositive();
  APInt Gap = Rises ? Right - Left : Left - Right, Step = Drift.abs();
  APInt Whole = Gap.udiv(Step);
  bool Hits = Gap.urem(Step).isZero();
  if (Exits == CmpInst::ICMP_EQ
          ? !Hits
          : Rises != (ICmpInst::isGT(Exits) || ICmpInst::isGE(Exits)))
    return std::nullopt;
  return Whole.getLimitedValue(INT64_MAX) +
         (!Hits || CmpInst::isStrictPredicate(Exits));
}

} // namespace

LoopControl::LoopControl(const Loop &L, const ControlValues &Values) : L(L) {
  for (PHINode &Phi : L.getHeader()->phis())
    if (Values.steers(Phi))
      Counters.push_back(&Phi);

  SmallVector<const Instruction *> Pending(Counters.begin(), Counters.end());
  SmallVector<const Instruction *> Branches;
  while (!Pending.empty()) {
    const Instruction *I = Pending.pop_back_val();
    if (conditionOf(*I))
      Branches.push_back(I);
    else if (Values.steers(*I) && (isa<PHINode>(I) || isArithmetic(*I)) &&
             Varying.insert(I).second)
      for (const User *U : I->users())
        if (L.contains(cast<Instruction>(U)))
          Pending.push_back(cast<Instruction>(U));
  }
  Linear = all_of(Counters, [&](PHINode *Phi) { return hasFixedStep(*Phi); });
  Uniform = Linear &&
            none_of(Varying, [&](const Value *V) { return Values.weighs(*V); });
  for (const Instruction *Branch : Branches)
    examineBranch(*Branch);
}

bool LoopControl::hasFixedStep(const PHINode &Counter) const {
  if (!L.getLoopLatch() || Counter.getType()->isFloatingPointTy())
    return false;
  auto IsFixed = [&](const Value *V) { return !Varying.contains(V); };
  const Value *V = Counter.getIncomingValueForBlock(L.getLoopLatch());
  for (unsigned Depth = 0; V != &Counter; ++Depth) {
    auto *Step = dyn_cast<Instruction>(V);
    if (!Step || Depth == MaxExpressionDepth ||
        !isa<AddOperator, SubOperator, GEPOperator>(Step))
      return false;
    if (all_of(drop_begin(Step->operand_values()), IsFixed))
      V = Step->getOperand(0);
    else if (Step->isCommutative() && IsFixed(Step->getOperand(0)))
      V = Step->getOperand(1);
    else
      return false;
  }
  return true;
}

bool LoopControl::isLinear(const Value *V, unsigned Depth) const {
  if (!Varying.contains(V) || is_contained(Counters, V))
    return true;
  auto *I = cast<Instruction>(V);
  switch (I->getOpcode()) {
  case Instruction::Mul:
  case Instruction::Shl:
    if (Varying.contains(I->getOperand(1)))
      return false;
    break;
  case Instruction::Or:
    if (!cast<PossiblyDisjointInst>(I)->isDisjoint())
      return false;
    break;
  case Instruction::Trunc:
    if (I->getType()->getIntegerBitWidth() < 32)
      return false;
    break;
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::SExt:
  case Instruction::ZExt:
  case Instruction::GetElementPtr:
    break;
  default:
    return false;
  }
  return Depth < MaxExpressionDepth &&
         all_of(
             I->operand_values(),
             [&](const Value *Operand) {
               return isLinear(Operand, Depth + 1);
             });
}

void LoopControl::examineBranch(const Instruction &Terminator) {
  auto *Compare = dyn_cast<ICmpInst>(conditionOf(Terminator));
  const BasicBlock *Block = Terminator.getParent();
  // Only these two are sure to run in every iteration.
  bool AlwaysRuns = Block == L.getHeader() || Block == L.getLoopLatch();
  if (Linear && Compare && isa<BranchInst>(Terminator) && AlwaysRuns &&
      L.isLoopExiting(Block) && isLinear(Compare->getOperand(0)) &&
      isLinear(Compare->getOperand(1)))
    Exits.push_back({Compare, !L.contains(Terminator.getSuccessor(0))});
  else
    Uniform = false;
}

SmallVector<Value *> LoopControl::bounds() const {
  SmallSetVector<Value *, 8> Sources;
  for (const ExitTest &Test : Exits)
    for (Value *Side : Test.Compare->operands()) {
      if (Varying.contains(Side))
        continue;
      Sources.insert(Side);
      if (isa<Constant>(Side))
        for (PHINode *Counter : Counters)
          for (auto [From, Start] :
               zip(Counter->blocks(), Counter->incoming_values()))
            if (!L.contains(From))
              Sources.insert(Start);
    }

  SmallVector<Value *> Bounds;
  for (unsigned Next = 0; Next < Sources.size(); ++Next) {
    Value *V = Sources[Next];
    // A value that only picks between two bounds is no bound itself.
    if (auto *Choice = dyn_cast<SelectInst>(V))
      Sources.insert_range(drop_begin(Choice->operand_values()));
    else if (isa<PHINode>(V) || isArithmetic(*V))
      Sources.insert_range(cast<Instruction>(V)->operand_values());
    else if (!isa<Constant>(V) && V->getType()->isIntegerTy() &&
             !V->getType()->isIntegerTy(1))
      Bounds.push_back(V);
  }
  return Bounds;
}

LoopControl::Course
LoopControl::survey(ControlValues &Values,
                    ArrayRef<const BasicBlock *> Blocks) const {
  Course C;
  for (PHINode *Counter : Counters)
    C.Starts.push_back(Values.of(Counter));
  if (!Linear)
    return C;
  auto Probe = [&] {
    SmallVector<Sides, 1> Compared;
    for (const BasicBlock *Block : Blocks) {
      if (Block != L.getHeader())
        Values.forget(*Block);
      Values.evaluate(*Block);
    }
    for (const ExitTest &Test : Exits)
      Compared.push_back({Values.of(Test.Compare->getOperand(0)),
                          Values.of(Test.Compare->getOperand(1))});
    return Compared;
  };

  SmallVector<Sides, 1> First = Probe();
  for (auto [Counter, Start] : zip(Counters, C.Starts)) {
    Sides Move{Values.of(Counter->getIncomingValueForBlock(L.getLoopLatch())),
               Start};
    C.Steps.push_back(
        {Move.comparable()
             ? ConstantInt::get(Counter->getContext(),
                                *integerOf(Move.Left) - *integerOf(Start))
             : nullptr});
  }
  enter(Values, C, 1);
  for (auto [Test, Before, After] : zip(Exits, First, Probe())) {
    CmpInst::Predicate Holds = Test.ExitsWhen
                                   ? Test.Compare->getPredicate()
                                   : Test.Compare->getInversePredicate();
    if (std::optional<uint64_t> Last = firstExit(Holds, Before, After))
      C.Trips = std::min(C.Trips.value_or(UINT64_MAX), *Last + 1);
  }
  return C;
}

void LoopControl::enter(ControlValues &Values, const Course &C,
                        uint64_t Iteration) const {
  for (auto [Counter, Start, Step] : zip(Counters, C.Starts, C.Steps)) {
    Known Now = Iteration == 0 ? Start : Known{};
    if (Step)
      Now = {ConstantInt::get(Counter->getContext(),
                              *integerOf(Start) + *integerOf(Step) * Iteration),
             Start.Base};
    Values.set(*Counter, Now);
  }
}

} // namespace matlens
