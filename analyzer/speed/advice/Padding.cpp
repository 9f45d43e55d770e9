#include "analyzer/speed/advice/Padding.h"

#include "lowering/graph/Operations.h"
#include "lowering/raise/intrinsics/Shapes.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace matlens {
namespace {

/// No size doubles, so no matrix grows by this much.
constexpr unsigned Spread = 4;

/// Moves what lies side by side in memory apart, to make room for the padding.
void spreadMemory(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Local = dyn_cast<AllocaInst>(&I))
      Local->setAllocatedType(
          ArrayType::get(Local->getAllocatedType(), Spread));
    auto *Step = dyn_cast<GetElementPtrInst>(&I);
    if (!Step || Step->getType()->isVectorTy())
      continue;
    IRBuilder<> B(Step);
    Value *Offset = emitGEPOffset(&B, DL, Step);
    Step->replaceAllUsesWith(B.CreatePtrAdd(
        Step->getPointerOperand(),
        B.CreateNSWMul(Offset, ConstantInt::get(Offset->getType(), Spread)), "",
        Step->getNoWrapFlags()));
    Step->eraseFromParent();
  }
}

class Padder {
public:
  Padder(Function &F, Layout Order, unsigned From, unsigned To)
      : Shapes(findMatrices(F, Order)), Order(Order), From(From), To(To) {}

  /// Vector code that has no shape may be of the padded types as well.
  bool covers(const Instruction &I) const {
    if (!Shapes.contains(&I))
      return !isa<MemIntrinsic>(I) && (!canBeMatrix(I.getType()) ||
                                       splattedScalar(I) || onlyFeedsSplats(I));
    if (!classify(I) || isa<ShuffleVectorInst>(I))
      return false;
    return all_of(enumerate(matrixOperands(I)), [&](auto Operand) {
      auto Needed = operandShape(I, Operand.index(), Shapes.at(&I), Order);
      return !Needed || !Shapes.contains(Operand.value()) ||
             *Needed == Shapes.at(Operand.value());
    });
  }

  void run(Function &F) {
    SmallVector<Instruction *> Matrices;
    for (Instruction &I : instructions(F))
      if (Shapes.contains(&I))
        Matrices.push_back(&I);
    for (Instruction *I : Matrices)
      padScalarsAndConstants(*I);
    for (auto [V, Size] : Shapes)
      if (canBeMatrix(V->getType()))
        const_cast<Value *>(V)->mutateType(padded(V->getType(), Size));
    for (Instruction *I : Matrices)
      if (auto *Call = dyn_cast<IntrinsicInst>(I))
        redeclare(*Call);
  }

private:
  unsigned padded(unsigned Size) const { return Size == From ? To : Size; }
  Shape padded(Shape S) const { return {padded(S.Rows), padded(S.Columns)}; }
  Type *padded(Type *Vector, Shape S) const {
    return FixedVectorType::get(Vector->getScalarType(), padded(S).size());
  }
  unsigned paddedIndex(unsigned Index, Shape S) const {
    return Index / S.Rows * padded(S.Rows) + Index % S.Rows;
  }

  Value *paddedView(Value *V, Shape S, Instruction &User) const {
    auto *Literal = dyn_cast<Constant>(V);
    if (!Literal)
      return IRBuilder<>(cast<Instruction>(V))
          .CreateVectorSplat(padded(S).size(), splattedScalar(*V));
    if (Constant *Same = Literal->getSplatValue())
      return IRBuilder<>(&User).CreateVectorSplat(padded(S).size(), Same);
    SmallVector<Constant *> Elements(
        padded(S).size(),
        Constant::getNullValue(V->getType()->getScalarType()));
    for (unsigned Index : seq(S.size()))
      Elements[paddedIndex(Index, S)] = Literal->getAggregateElement(Index);
    return ConstantVector::get(Elements);
  }

  void padScalarsAndConstants(Instruction &I) const {
    Shape Own = Shapes.at(&I);
    for (auto [Index, V] : enumerate(matrixOperands(I)))
      if (auto Needed = operandShape(I, Index, Own, Order);
          Needed && !Shapes.contains(V))
        find(I.operands(), V)->set(paddedView(V, *Needed, I));

    for (Use &Operand : I.operands()) {
      auto *Number = dyn_cast<ConstantInt>(Operand);
      if (!Number || Number->getType()->isVectorTy())
        continue;
      uint64_t Old = Number->getLimitedValue(UINT_MAX);
      bool IsIndex = isa<ExtractElementInst, InsertElementInst>(I) &&
                     Operand.getOperandNo() + 1 == I.getNumOperands();
      if (IsIndex && Shapes.contains(I.getOperand(0)))
        Own = Shapes.at(I.getOperand(0));
      // The numbers of an intrinsic are its sizes, its stride and a flag.
      if (IsIndex || isMatrixIntrinsic(I))
        Operand = ConstantInt::get(
            Number->getType(), IsIndex ? paddedIndex(Old, Own) : padded(Old));
    }
  }

  static void redeclare(IntrinsicInst &Call) {
    SmallVector<Type *> Parameters, Overloads;
    for (const Value *Operand : Call.args())
      Parameters.push_back(Operand->getType());
    if (Intrinsic::getIntrinsicSignature(
            Call.getIntrinsicID(),
            FunctionType::get(Call.getType(), Parameters, false), Overloads))
      Call.setCalledFunction(Intrinsic::getOrInsertDeclaration(
          Call.getModule(), Call.getIntrinsicID(), Overloads));
  }

  ShapeMap Shapes;
  Layout Order;
  unsigned From, To;
};

/// Gives the body of \p F a function whose type fits its arguments and result.
Function &retype(Function &F) {
  Type *Result = F.getReturnType();
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && Return->getReturnValue())
      Result = Return->getReturnValue()->getType();
  SmallVector<Type *> Parameters;
  for (const Argument &A : F.args())
    Parameters.push_back(A.getType());
  Function &New =
      *Function::Create(FunctionType::get(Result, Parameters, F.isVarArg()),
                        F.getLinkage(), "", F.getParent());
  New.copyAttributesFrom(&F);
  New.copyMetadata(&F, 0);
  New.takeName(&F);
  New.splice(New.begin(), &F);
  for (auto [Old, Own] : zip(F.args(), New.args()))
    Old.replaceAllUsesWith(&Own);
  F.replaceAllUsesWith(&New);
  F.eraseFromParent();
  return New;
}

} // namespace

Error padSize(Function &F, Layout Order, unsigned From, unsigned To) {
  Padder Sizes(F, Order, From, To);
  if (all_of(instructions(F),
             [&](const Instruction &I) { return Sizes.covers(I); })) {
    Sizes.run(F);
    spreadMemory(F);
    if (!verifyFunction(retype(F)))
      return Error::success();
  }
  return createStringError("the code depends on the size");
}

} // namespace matlens
