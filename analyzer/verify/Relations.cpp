#include "analyzer/verify/Relations.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace matlens::run {
namespace {

/// A larger number is a limit rather than a value to try.
constexpr uint64_t MaxLandmark = 1024;

/// The load that \p V is, but for its width and for calls that pass it on.
const Instruction *loadOf(const Value *V) {
  while (true) {
    auto *Parameter = dyn_cast<Argument>(V);
    const Function *F = Parameter ? Parameter->getParent() : nullptr;
    if (auto *Call =
            F && !F->use_empty() ? dyn_cast<CallBase>(F->user_back()) : nullptr)
      V = Call->getArgOperand(Parameter->getArgNo());
    else if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(V))
      V = cast<Instruction>(V)->getOperand(0);
    else
      return dyn_cast<LoadInst>(V);
  }
}

/// The load of the pointer that \p V is, or that it has moved on from.
const Instruction *loadOfBase(const Value *V) {
  return loadOf(getUnderlyingObjectAggressive(V));
}

class Finder {
public:
  Relations Found;

  void visit(const Instruction &I) {
    const Value *Left = nullptr, *Right = nullptr;
    uint64_t Bits = 0;
    if (auto *Compare = dyn_cast<ICmpInst>(&I))
      visitComparison(*Compare);
    else if (auto *Switch = dyn_cast<SwitchInst>(&I))
      for (const auto &Case : Switch->cases())
        addLandmark(Switch->getCondition(),
                    Case.getCaseValue()->getLimitedValue());
    else if (match(&I, m_Sub(m_PtrToInt(m_Value(Left)),
                             m_PtrToInt(m_Value(Right)))))
      addPair(Right, Left, divisorOf(I));
    else if (match(&I, m_Shr(m_Value(Left), m_ConstantInt(Bits))) &&
             (Bits == 16 || Bits == 32) && loadOf(Left))
      addFields(*loadOf(Left), Bits);
  }

private:
  void visitComparison(const ICmpInst &Compare) {
    const Value *Left = Compare.getOperand(0), *Right = Compare.getOperand(1);
    uint64_t Number = 0;
    if (Left->getType()->isPointerTy()) {
      // Of the two, the end stays where it is.
      if (!loadOf(Right))
        std::swap(Left, Right);
      if (uint64_t Step = stepOf(Left))
        addPair(Left, Right, Step);
    } else if (match(Right, m_ConstantInt(Number))) {
      addLandmark(Left, Number);
      if (!Compare.isEquality())
        addLandmark(Left, Number + 1);
    } else if (Compare.isEquality() && loadOf(Left) && loadOf(Right)) {
      Found.Equal.unionSets(loadOf(Left), loadOf(Right));
    }
  }

  void addLandmark(const Value *V, uint64_t Number) {
    if (const Instruction *Load = loadOf(V); Load && Number <= MaxLandmark)
      Found.Landmarks[Load].insert(Number);
  }

  void addFields(const Instruction &Load, unsigned Bits) {
    unsigned &Known = Found.FieldBits.try_emplace(&Load, Bits).first->second;
    Known = std::min(Known, Bits);
  }

  void addPair(const Value *First, const Value *Last, uint64_t ElementBytes) {
    const Instruction *Begin = loadOfBase(First), *End = loadOf(Last);
    if (Begin && End && Begin != End && !Found.Pairs.contains(Begin) &&
        !Found.Pairs.contains(End))
      Found.Pairs[Begin] = Found.Pairs[End] = {Begin, End, ElementBytes};
  }

  /// The bytes by which a loop moves \p Pointer on, or 0.
  static uint64_t stepOf(const Value *Pointer) {
    if (auto *Phi = dyn_cast<PHINode>(Pointer))
      for (const Value *Next : Phi->incoming_values())
        if (isa<GetElementPtrInst>(Next) &&
            cast<User>(Next)->getOperand(0) == Phi)
          Pointer = Next;
    auto *Step = dyn_cast<GetElementPtrInst>(Pointer);
    APInt Bytes(64, 0);
    return Step && Step->accumulateConstantOffset(Step->getDataLayout(), Bytes)
               ? Bytes.abs().getZExtValue()
               : 0;
  }

  /// What a difference of two addresses is divided by to give a length.
  static uint64_t divisorOf(const Instruction &Difference) {
    uint64_t Number = 0;
    for (const User *U : Difference.users()) {
      if (match(U, m_Shr(m_Value(), m_ConstantInt(Number))) && Number < 16)
        return uint64_t{1} << Number;
      if (match(U, m_IDiv(m_Value(), m_ConstantInt(Number))))
        return Number;
    }
    return sizeof(double);
  }
};

} // namespace

Relations findRelations(const Module &M) {
  Finder Search;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      Search.visit(I);
  return std::move(Search.Found);
}

} // namespace matlens::run
