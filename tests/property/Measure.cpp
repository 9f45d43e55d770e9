#include "tests/property/Measure.h"

#include "analyzer/run/Jit.h"
#include "lowering/Tags.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <set>

using namespace llvm;
using matlens::report::Counts;

namespace matlens::property {
namespace {

class Rules {
public:
  Rules(const DataLayout &DL, unsigned VectorBits)
      : DL(DL), VectorBits(VectorBits) {}

  Counts costOf(const Instruction &I) const;

private:
  uint64_t registers(Type *Ty) const {
    return Ty->isVectorTy() ? divideCeil(DL.getTypeSizeInBits(Ty), VectorBits)
                            : 1;
  }
  uint64_t widest(const Instruction &I) const {
    uint64_t Most = registers(I.getType());
    for (const Value *Operand : I.operands())
      Most = std::max(Most, registers(Operand->getType()));
    return Most;
  }
  uint64_t shufflesOf(const Instruction &I) const;
  Counts costOfBlock(const MemIntrinsic &Block) const;

  const DataLayout &DL;
  unsigned VectorBits;
};

unsigned lanesOf(const Value &V) {
  return cast<FixedVectorType>(V.getType())->getNumElements();
}

/// The scalar, if V is the shuffle that ends a splat.
const Value *splatted(const Value *V) {
  return isa<ShuffleVectorInst>(V) ? getSplatValue(V) : nullptr;
}

uint64_t Rules::shufflesOf(const Instruction &I) const {
  if (const Value *Scalar = splatted(&I))
    return !isa<LoadInst>(Scalar);
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
  if (!Shuffle) {
    bool StartsSplat = !I.use_empty() && all_of(I.users(), splatted);
    return !StartsSplat && lanesOf(*I.getOperand(0)) > 1;
  }

  int PerPiece = std::max(1U, VectorBits / I.getType()->getScalarSizeInBits());
  int PerOperand = lanesOf(*I.getOperand(0));
  // For each piece of the result, the piece that its lanes come from.
  std::map<int, std::pair<int, int>> Sources;
  std::set<int> Permuted;
  for (auto [Index, From] : enumerate(Shuffle->getShuffleMask())) {
    if (From == PoisonMaskElem)
      continue;
    int To = Index, Lane = From % PerOperand;
    std::pair Source(From / PerOperand, Lane / PerPiece);
    if (Lane % PerPiece != To % PerPiece ||
        Sources.emplace(To / PerPiece, Source).first->second != Source)
      Permuted.insert(To / PerPiece);
  }
  return Permuted.size();
}

Counts Rules::costOfBlock(const MemIntrinsic &Block) const {
  uint64_t Bytes = cast<ConstantInt>(Block.getLength())->getZExtValue();
  uint64_t Accesses = divideCeil(Bytes * 8, VectorBits);
  bool Loads = isa<MemTransferInst>(Block);
  return {.Loads = Loads * Accesses,
          .Stores = Accesses,
          .BytesLoaded = Loads * Bytes,
          .BytesStored = Bytes};
}

Counts Rules::costOf(const Instruction &I) const {
  if (isa<LoadInst>(I))
    return {.Loads = registers(I.getType()),
            .BytesLoaded = DL.getTypeStoreSize(I.getType())};
  if (isa<StoreInst>(I))
    return {.Stores = registers(getLoadStoreType(&I)),
            .BytesStored = DL.getTypeStoreSize(getLoadStoreType(&I))};
  if (auto *Block = dyn_cast<MemIntrinsic>(&I))
    return costOfBlock(*Block);
  if (isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst>(I))
    return {.Shuffles = shufflesOf(I)};
  if (isa<BitCastInst>(I) || I.isLifetimeStartOrEnd())
    return {};
  if (isa<UnaryOperator, BinaryOperator, CmpInst, SelectInst, CastInst,
          IntrinsicInst>(I))
    return {.Compute = widest(I)};
  return {};
}

void addTo(Counts *Total, const Counts *More) { *Total += *More; }

/// Adds each block's figures to a total whenever the block runs.
Expected<Counts> runAndSum(Function &F, const Program &P,
                           const DenseMap<BasicBlock *, Counts> &PerBlock) {
  Counts Total;
  IRBuilder<> B(F.getContext());
  auto Address = [&](const void *Object) {
    return B.getInt64(reinterpret_cast<uint64_t>(Object));
  };
  for (const auto &[Block, Cost] : PerBlock) {
    B.SetInsertPoint(Block->getTerminator());
    run::callHost(B, B.getVoidTy(), reinterpret_cast<void *>(addTo),
                  {Address(&Total), Address(&Cost)});
  }

  Module &M = *F.getParent();
  auto *Entry = Function::Create(FunctionType::get(B.getVoidTy(), false),
                                 Function::ExternalLinkage, "entry", M);
  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", Entry));
  SmallVector<Value *> Arguments;
  for (Argument &A : F.args()) {
    auto Given = P.Parameters.find(A.getArgNo());
    if (Given != P.Parameters.end()) {
      Arguments.push_back(ConstantInt::get(A.getType(), Given->second));
    } else if (A.getType()->isPointerTy()) {
      Type *Bytes = ArrayType::get(B.getInt8Ty(), Program::BufferBytes);
      auto *Buffer =
          new GlobalVariable(M, Bytes, false, GlobalValue::InternalLinkage,
                             Constant::getNullValue(Bytes));
      Buffer->setAlignment(Align(64));
      Arguments.push_back(Buffer);
    } else {
      Arguments.push_back(Constant::getNullValue(A.getType()));
    }
  }
  B.CreateCall(&F, Arguments);
  B.CreateRetVoid();

  Expected<run::EntryPoint> Code = run::compileForHost(M, "entry");
  if (!Code)
    return Code.takeError();
  (*Code)();
  return Total;
}

bool touchesVectors(const Instruction &I) {
  return I.getType()->isVectorTy() || any_of(I.operands(), [](const Value *V) {
           return V->getType()->isVectorTy();
         });
}

/// No branch of a generated program depends on a matrix, so the function takes
/// the same path without them, and compiles in a fraction of the time.
void removeVectors(Function &F) {
  SmallVector<Instruction *> Doomed;
  for (Instruction &I : instructions(F))
    if (touchesVectors(I) && !I.isTerminator())
      Doomed.push_back(&I);
  for (Instruction *I : Doomed) {
    if (!I->use_empty())
      I->replaceAllUsesWith(Constant::getNullValue(I->getType()));
    I->eraseFromParent();
  }
}

/// What stores, calls and the result depend on.
SetVector<const Value *> neededValues(const Function &F) {
  SetVector<const Value *> Needed;
  for (const Instruction &I : instructions(F))
    if (I.mayWriteToMemory() || I.isTerminator())
      Needed.insert(&I);
  for (size_t Next = 0; Next < Needed.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Needed[Next]))
      Needed.insert_range(I->operand_values());
  return Needed;
}

} // namespace

Expected<Counts> measure(Module &Lowered, const Program &P) {
  Function &F = *Lowered.getFunction(P.function().getName());
  Rules Price(Lowered.getDataLayout(), P.Lowering.VectorBits);
  auto IsMatrixData = [](const Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    return I && I->getType()->isVectorTy() && tagOf(*I);
  };
  DenseMap<BasicBlock *, Counts> PerBlock;
  for (Instruction &I : instructions(F)) {
    std::optional<Tag> T = tagOf(I);
    if (!T) {
      // The tags are the engine's word, so they need a check of their own.
      if (any_of(I.operands(), IsMatrixData) && Price.costOf(I) != Counts())
        return createStringError(
            formatv("an operation on a matrix has no tag:{0}", I));
      continue;
    }
    // Two accesses through one pointer overlap however far apart buffers lie.
    if (T->OnOverlap)
      continue;
    Counts Cost = Price.costOf(I);
    if (auto *Vector = dyn_cast<FixedVectorType>(I.getType()); T->Multiplies)
      Cost.Macs = Vector ? Vector->getNumElements() : 1;
    PerBlock[I.getParent()] += Cost;
  }
  removeVectors(F);
  return runAndSum(F, P, PerBlock);
}

Expected<NeededMacs> measureMacs(const Program &P) {
  std::unique_ptr<Module> Copy = CloneModule(*P.IR);
  Function &F = *Copy->getFunction(P.function().getName());
  SetVector<const Value *> Needed = neededValues(F);
  // One run gives both figures, if the needed ones travel as `compute`.
  DenseMap<BasicBlock *, Counts> PerBlock;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call || Call->getIntrinsicID() != Intrinsic::matrix_multiply)
      continue;
    uint64_t Macs = 1;
    for (const Value *Size : drop_begin(Call->args(), 2))
      Macs *= cast<ConstantInt>(Size)->getZExtValue();
    PerBlock[I.getParent()] +=
        {.Compute = Needed.contains(Call) ? Macs : 0, .Macs = Macs};
  }
  removeVectors(F);
  Expected<Counts> Total = runAndSum(F, P, PerBlock);
  if (!Total)
    return Total.takeError();
  return NeededMacs{Total->Compute, Total->Macs};
}

} // namespace matlens::property
