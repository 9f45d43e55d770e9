#include "analyzer/count/ControlValues.h"

#include "lowering/graph/Tags.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens {

Value *conditionOf(const Instruction &Terminator) {
  if (auto *Branch = dyn_cast<BranchInst>(&Terminator))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  return Switch ? Switch->getCondition() : nullptr;
}

bool isArithmetic(const Value &V) {
  if (V.getType()->isVectorTy())
    return false;
  if (auto *Call = dyn_cast<IntrinsicInst>(&V))
    return Call->doesNotAccessMemory() &&
           none_of(Call->args(),
                   [](const Use &U) { return U->getType()->isVectorTy(); });
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, GetElementPtrInst, ExtractValueInst>(V);
}

ControlValues::ControlValues(Function &F, const Factors &Summed) : F(F) {
  SmallVector<Value *> Pending;
  for (ArrayRef<Value *> Own : make_second_range(Summed))
    append_range(Pending, Own);
  Weights.insert_range(Pending);
  for (BasicBlock &Block : F)
    if (Value *Condition = conditionOf(*Block.getTerminator()))
      Pending.push_back(Condition);
  while (!Pending.empty()) {
    Value *V = Pending.pop_back_val();
    if (Steering.insert(V).second && (isa<PHINode>(V) || isArithmetic(*V)))
      append_range(Pending, cast<Instruction>(V)->operand_values());
  }
  for (Instruction &I : instructions(F))
    if (steers(I))
      ByBlock[I.getParent()].push_back(&I);
}

void ControlValues::pin(const Value &V, int64_t Number) {
  Type *Ty = V.getType();
  if (Ty->isIntegerTy())
    Pinned[&V] = {ConstantInt::get(Ty, Number, /*IsSigned=*/true,
                                   /*ImplicitTrunc=*/true)};
  else if (Ty->isFloatingPointTy())
    Pinned[&V] = {ConstantFP::get(Ty, double(Number))};
}

Known ControlValues::of(Value *V) const {
  if (isa<ConstantInt, ConstantFP>(V))
    return {cast<Constant>(V)};
  if (Known Fixed = Pinned.lookup(V))
    return Fixed;
  if (Known Now = Current.lookup(V); Now || !V->getType()->isPointerTy())
    return Now;
  const DataLayout &DL = F.getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(V->getType()), 0);
  if (isa<Constant>(V))
    V = V->stripAndAccumulateConstantOffsets(DL, Offset, true);
  return {ConstantInt::get(F.getContext(), Offset), V};
}

void ControlValues::evaluate(const BasicBlock &Block) {
  if (auto Found = ByBlock.find(&Block); Found != ByBlock.end())
    for (Instruction *I : Found->second)
      if (isArithmetic(*I))
        set(*I, compute(*I));
}

void ControlValues::forget(const BasicBlock &Block) {
  if (auto Found = ByBlock.find(&Block); Found != ByBlock.end())
    for (Instruction *I : Found->second)
      Current.erase(I);
}

Known ControlValues::compute(Instruction &I) const {
  auto *Call = dyn_cast<CallBase>(&I);
  SmallVector<Known, 4> Operands;
  for (Value *Operand : Call ? Call->args() : I.operands())
    Operands.push_back(of(Operand));
  if (isa<FreezeInst>(I))
    return Operands[0];
  if (isa<SelectInst>(I) && Operands[0])
    return Operands[Operands[0].Number->isOneValue() ? 1 : 2];
  if (any_of(Operands, [](Known K) { return K.Base; }) &&
      !I.getType()->isIntegerTy(1))
    return computeWithPointers(I, Operands);
  if (auto *Compare = dyn_cast<ICmpInst>(&I);
      Compare && (Operands[0].Base || Operands[1].Base)) {
    // Counts are for a heap that has room.
    if (Compare->isEquality() && Operands[0].Base &&
        isScratchCall(*Operands[0].Base) &&
        isa<ConstantPointerNull>(Compare->getOperand(1)))
      return {
          ConstantInt::getBool(F.getContext(), Compare->isFalseWhenEqual())};
    if (Operands[0].Base != Operands[1].Base)
      return {};
    return {ConstantFoldCompareInstOperands(
        Compare->getSignedPredicate(), Operands[0].Number, Operands[1].Number,
        F.getDataLayout())};
  }

  // Some results need only one operand: `false && unknown`.
  SmallVector<Value *, 4> Values(I.operand_values());
  for (auto [V, K] : zip(Values, Operands))
    if (K && !K.Base)
      V = K.Number;
  if (none_of(Operands, [](Known K) { return bool(K); }))
    return {};
  Value *Result = simplifyInstructionWithOperands(
      &I, Values,
      SimplifyQuery(F.getDataLayout(), nullptr, nullptr, nullptr, nullptr,
                    /*UseInstrInfo=*/false));
  auto *Number = dyn_cast_or_null<Constant>(Result);
  return {Number && !isa<UndefValue, ConstantExpr>(Number) &&
                  !Number->getType()->isPointerTy()
              ? Number
              : nullptr};
}

Known ControlValues::computeWithPointers(Instruction &I,
                                         ArrayRef<Known> Operands) const {
  const DataLayout &DL = F.getDataLayout();
  if (!all_of(Operands, [](Known K) { return bool(K); }))
    return {};
  auto Number = [](Known K) { return K.Number->getUniqueInteger(); };
  if (auto *Step = dyn_cast<GEPOperator>(&I)) {
    APInt Offset = Number(Operands[0]);
    auto Index = [&](Value &V, APInt &Result) {
      Known K = of(&V);
      Result = Number(K);
      return !K.Base;
    };
    if (!Step->accumulateConstantOffset(DL, Offset, Index))
      return {};
    return {ConstantInt::get(F.getContext(), Offset), Operands[0].Base};
  }
  if (isa<PtrToIntInst>(I) && I.getType() == Operands[0].Number->getType())
    return Operands[0];

  // `end - begin`, perhaps with a constant added on the way.
  bool Adds = I.getOpcode() == Instruction::Add && !Operands[1].Base;
  bool Subtracts = I.getOpcode() == Instruction::Sub &&
                   (!Operands[1].Base || Operands[1].Base == Operands[0].Base);
  if (!Adds && !Subtracts)
    return {};
  return {ConstantFoldBinaryOpOperands(I.getOpcode(), Operands[0].Number,
                                       Operands[1].Number, DL),
          Operands[1].Base ? nullptr : Operands[0].Base};
}

} // namespace matlens
