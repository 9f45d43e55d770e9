// A CPU computes all lanes of a register. The back end widens an operation on
// three floats to four, with zero or anything else in the last lane, and 0 / 0
// or 0 * infinity there raises an exception that the source does not have. So
// the spare lanes repeat the real ones, and raise only what those raise:
//
//   a0 a1 a2 a0  /  b0 b1 b2 b0
//
// A chain of operations stays wide. It ends in a fence, without which the
// optimizer would find the spare lanes unused, and take them back.

#include "lowering/emit/SpareLanes.h"

#include "lowering/graph/Operations.h"
#include "lowering/graph/Tags.h"
#include "lowering/schedule/Machine.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace matlens {
namespace {

/// The size of the widest float that \p I computes with, lane by lane, or 0.
unsigned floatBitsOf(const Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (Call
          ? !isTriviallyVectorizable(Call->getIntrinsicID())
          : !isa<BinaryOperator, UnaryOperator, FCmpInst, SelectInst, CastInst>(
                I) ||
                isa<BitCastInst>(I))
    return 0;
  auto BitsOf = [](const Value *V) {
    return V->getType()->isFPOrFPVectorTy()
               ? V->getType()->getScalarSizeInBits()
               : 0;
  };
  return std::max(BitsOf(&I), BitsOf(I.getOperand(0)));
}

/// x86's instruction for that has no scalar form before AVX512-FP16.
bool isWidenedByF16c(const Instruction &I) {
  if (!isa<FPExtInst>(I) ||
      !I.getOperand(0)->getType()->getScalarType()->isHalfTy())
    return false;
  StringMap<bool> Has = featuresOf(*I.getFunction());
  return Has.lookup("f16c") && !Has.lookup("avx512fp16");
}

Value *fence(IRBuilderBase &B, Value *V) {
  return V->getType()->isFPOrFPVectorTy() && !isa<Constant>(V)
             ? B.CreateArithmeticFence(V, V->getType())
             : V;
}

class Widener {
public:
  explicit Widener(Function &F)
      : F(F),
        LeastBits(F.getParent()->getTargetTriple().isAArch64() ? 64 : 128) {}

  void run() {
    for (BasicBlock *Block : ReversePostOrderTraversal(&F))
      for (Instruction &I : make_early_inc_range(*Block))
        if (std::optional<Tag> Own = tagOf(I); Own && !Own->Fallback)
          visit(I);
    // A phi's operands may come after it, and may be further phis.
    while (!Phis.empty()) {
      auto [Narrow, New] = Phis.pop_back_val();
      connect(*Narrow, *New);
    }
    replaceNarrow();
  }

private:
  void visit(Instruction &I) {
    unsigned Bits = floatBitsOf(I), Lanes = elementCount(I.getType());
    if (Bits == 0)
      return;
    // A select raises nothing. Widened and fenced, one of bfloats comes out of
    // LLVM 22's x86 back end with the wrong lanes.
    if (isa<SelectInst>(I) && I.getType()->getScalarType()->isBFloatTy())
      return;
    if (Lanes == 1 && isWidenedByF16c(I))
      return widenLoneHalf(I);
    if (!I.getType()->isVectorTy())
      return keepScalar(I);
    unsigned Whole = std::max(bit_ceil(Lanes), LeastBits / Bits);
    if (Whole != Lanes && Lanes > 1)
      widen(I, Whole);
  }

  /// LLVM's SLP vectorizer would put two divisions in a register of four.
  static void keepScalar(Instruction &I) {
    if (I.getOpcode() != Instruction::FDiv)
      return;
    IRBuilder<> B(I.getNextNode());
    Value *Alone = fence(B, &I);
    I.replaceUsesWithIf(Alone, [&](Use &U) { return U.getUser() != Alone; });
  }

  /// Else the back end converts it with whatever its register held before.
  static void widenLoneHalf(Instruction &I) {
    IRBuilder<> B(&I);
    Value *All =
        fence(B, B.CreateVectorSplat(
                     4, B.CreateBitCast(I.getOperand(0), B.getHalfTy())));
    All = fence(B, B.CreateFPExt(All, All->getType()->getWithNewType(
                                          I.getType()->getScalarType())));
    I.replaceAllUsesWith(
        B.CreateBitCast(B.CreateExtractElement(All, uint64_t{0}), I.getType()));
    I.eraseFromParent();
  }

  void widen(Instruction &I, unsigned Lanes) {
    IRBuilder<> B(&I);
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    SmallVector<Value *, 3> Operands(Call ? Call->args() : I.operands());
    // The optimizer swaps an operation with a shuffle that all its operands
    // have in common, unless a fence hides one.
    bool MaySwap = none_of(Operands, [&](Value *V) {
      return V->getType()->isVectorTy() && !isa<Constant>(V) &&
             (Replaced.contains(dyn_cast<Instruction>(V)) || isSplatValue(V) ||
              isa<PHINode>(V));
    });
    for (Value *&Operand : Operands)
      if (Operand->getType()->isVectorTy()) {
        Operand = wide(Operand, Lanes);
        // Integers take no fence, and a narrowing may go lane by lane, so there
        // the chain has it one step earlier.
        if (MaySwap || !I.getType()->isFPOrFPVectorTy() || isa<FPTruncInst>(I))
          Operand = fence(B, Operand);
        MaySwap &= !isa<IntrinsicInst>(Operand);
      }
    Type *Ty = FixedVectorType::get(I.getType()->getScalarType(), Lanes);
    Instruction *New;
    if (Call) {
      New = B.CreateIntrinsic(Ty, Call->getIntrinsicID(), Operands, Call);
      New->copyMetadata(I);
    } else {
      New = I.clone();
      New->mutateType(Ty);
      for (auto [Old, Operand] : zip(New->operands(), Operands))
        Old = Operand;
      B.Insert(New);
    }
    Wide[{&I, Lanes}] = New;
    Replaced.insert({&I, New});
  }

  Value *wide(Value *V, unsigned Lanes) {
    if (Value *Known = Wide.lookup({V, Lanes}))
      return Known;
    if (auto *Phi = dyn_cast<PHINode>(V); Phi && hasPlainEdges(*Phi)) {
      auto *New = PHINode::Create(
          FixedVectorType::get(V->getType()->getScalarType(), Lanes),
          Phi->getNumIncomingValues(), "", Phi->getIterator());
      Phis.emplace_back(Phi, New);
      Replaced.insert({Phi, New});
      return Wide[{V, Lanes}] = New;
    }
    auto *I = dyn_cast<Instruction>(V);
    IRBuilder<> B(&*(I ? *I->getInsertionPointAfterDef()
                       : F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()));
    SmallVector<int, 16> Mask;
    for (unsigned Lane : seq(Lanes))
      Mask.push_back(Lane % elementCount(V->getType()));
    return Wide[{V, Lanes}] = B.CreateShuffleVector(V, Mask);
  }

  /// An `invoke` has no place between itself and a phi that takes its result.
  static bool hasPlainEdges(const PHINode &Phi) {
    return none_of(Phi.incoming_values(), IsaPred<InvokeInst, CallBrInst>);
  }

  void connect(PHINode &Narrow, PHINode &New) {
    for (auto [From, V] : zip(Narrow.blocks(), Narrow.incoming_values()))
      New.addIncoming(wide(V, elementCount(New.getType())), From);
  }

  void replaceNarrow() {
    SmallVector<WeakTrackingVH> Ends;
    for (auto [Narrow, New] : Replaced) {
      IRBuilder<> B(&**Narrow->getInsertionPointAfterDef());
      Value *Real = B.CreateShuffleVector(
          fence(B, New),
          createSequentialMask(0, elementCount(Narrow->getType()), 0));
      Narrow->replaceAllUsesWith(Real);
      Ends.emplace_back(Real);
    }
    for (Instruction *Narrow : make_first_range(Replaced))
      Narrow->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Ends);
  }

  Function &F;
  /// Of the smallest vector register.
  unsigned LeastBits;
  DenseMap<std::pair<Value *, unsigned>, Value *> Wide;
  MapVector<Instruction *, Instruction *> Replaced;
  SmallVector<std::pair<PHINode *, PHINode *>> Phis;
};

} // namespace

void fillSpareLanes(Function &F) {
  // The back end is exact about the lanes of constrained operations.
  if (!F.hasFnAttribute(Attribute::StrictFP))
    Widener(F).run();
}

} // namespace matlens
