#include "analyzer/verify/Steering.h"

#include "analyzer/verify/Action.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens::run {
namespace {

/// A backward slice over integers.
class Slice {
public:
  void addRoots(const Instruction &I, const LoopInfo &Loops);
  SteeringValues finish();

private:
  void add(const Value *V, Range R = {});
  void addSources(const Value *V, Range R);

  SteeringValues Found;
  SmallVector<const Value *> Work;
  /// The values stored to each object.
  DenseMap<const Value *, SmallVector<const Value *, 1>> Stored;
};

void Slice::add(const Value *V, Range R) {
  if (isa<Constant>(V) || V->getType()->isFPOrFPVectorTy() ||
      V->getType()->isPtrOrPtrVectorTy())
    return;
  auto [Entry, IsNew] = Found.try_emplace(V, R);
  Range Both{std::max(R.Least, Entry->second.Least),
             std::min(R.Most, Entry->second.Most),
             R.IsBound || Entry->second.IsBound};
  if (IsNew || Both != Entry->second)
    Work.push_back(V);
  Entry->second = Both;
}

void Slice::addRoots(const Instruction &I, const LoopInfo &Loops) {
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Stored[getUnderlyingObject(Store->getPointerOperand())].push_back(
        Store->getValueOperand());
  } else if (isa<GetElementPtrInst, BranchInst, SwitchInst>(I)) {
    const Loop *Around = Loops.getLoopFor(I.getParent());
    bool Exits =
        I.isTerminator() && Around && Around->isLoopExiting(I.getParent());
    for (const Value *Operand : I.operands())
      if (!isa<BasicBlock>(Operand))
        add(Operand, {.IsBound = Exits});
  } else if (isa<ExtractElementInst, InsertElementInst>(I)) {
    if (auto *Vector = dyn_cast<FixedVectorType>(I.getOperand(0)->getType()))
      add(I.getOperand(I.getNumOperands() - 1),
          {.Most = Vector->getNumElements() - 1});
  } else if (auto *Local = dyn_cast<AllocaInst>(&I)) {
    add(Local->getArraySize());
  } else if (auto Masked = asMaskedAccess(I); Masked && Masked->Indices) {
    add(I.getOperand(*Masked->Indices));
  } else if (auto *Block = dyn_cast<MemIntrinsic>(&I)) {
    add(Block->getLength());
  } else if (auto *Assume = dyn_cast<AssumeInst>(&I)) {
    add(Assume->getArgOperand(0));
  } else if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    Intrinsic::ID ID = Call->getIntrinsicID();
    if (ID != Intrinsic::matrix_column_major_load &&
        ID != Intrinsic::matrix_column_major_store)
      return;
    // Both end in stride, volatile, rows, columns.
    auto *Rows = cast<ConstantInt>(Call->getArgOperand(Call->arg_size() - 2));
    add(Call->getArgOperand(Call->arg_size() - 4),
        {.Least = Rows->getZExtValue()});
  }
}

void Slice::addSources(const Value *V, Range R) {
  if (auto *Parameter = dyn_cast<Argument>(V)) {
    for (const User *U : Parameter->getParent()->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        add(Call->getArgOperand(Parameter->getArgNo()), R);
    return;
  }
  if (auto *Load = dyn_cast<LoadInst>(V)) {
    const Value *Object = getUnderlyingObject(Load->getPointerOperand());
    if (isa<AllocaInst>(Object))
      for (const Value *Source : Stored.lookup(Object))
        add(Source, R);
    return;
  }
  if (auto *Call = dyn_cast<CallBase>(V)) {
    const Function *Callee = Call->getCalledFunction();
    // Matrices keep their full range, even if a branch looks at a result.
    if (!Callee || Callee->getName().starts_with("llvm.matrix."))
      return;
    for (const BasicBlock &Block : *Callee)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
        add(Return->getReturnValue(), R);
  }
  if (auto *I = dyn_cast<Instruction>(V))
    for (const Value *Operand : I->operands())
      add(Operand, R);
}

SteeringValues Slice::finish() {
  while (!Work.empty()) {
    const Value *V = Work.pop_back_val();
    addSources(V, Found.lookup(V));
  }
  return std::move(Found);
}

} // namespace

SteeringValues findSteeringValues(const Module &M) {
  Slice S;
  for (const Function &F : M) {
    if (F.isDeclaration())
      continue;
    LoopInfo Loops{DominatorTree(const_cast<Function &>(F))};
    for (const Instruction &I : instructions(F))
      S.addRoots(I, Loops);
  }
  return S.finish();
}

} // namespace matlens::run
