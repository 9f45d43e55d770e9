#include "analyzer/count/Instructions.h"

#include "lowering/graph/Operations.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using matlens::report::Counts;

namespace matlens {
namespace {

/// The result registers that are not simply one of the source registers.
uint64_t countMovedRegisters(const ShuffleVectorInst &Shuffle,
                             const Machine &Cpu) {
  int Lanes =
      std::max(1U, Cpu.VectorBits / Shuffle.getType()->getScalarSizeInBits());
  int SourceSize = elementCount(Shuffle.getOperand(0)->getType());
  uint64_t Moved = 0;
  for (ArrayRef<int> Rest = Shuffle.getShuffleMask(); !Rest.empty();) {
    ArrayRef<int> Register = Rest.take_front(Lanes);
    Rest = Rest.drop_front(Register.size());
    std::optional<int> First;
    Moved += any_of(enumerate(Register), [&](auto Entry) {
      auto [Lane, Picked] = Entry;
      if (Picked == PoisonMaskElem)
        return false;
      First = First.value_or(Picked - int(Lane));
      return Picked % SourceSize % Lanes != int(Lane) ||
             Picked - int(Lane) != *First;
    });
  }
  return Moved;
}

uint64_t activeBytes(const Type *Ty, Value *Mask) {
  return possiblyDemandedEltsInMask(Mask).popcount() *
         Ty->getScalarSizeInBits() / 8;
}

uint64_t countShuffles(const Instruction &I, const Machine &Cpu) {
  if (const Value *Scalar = splattedScalar(I))
    return isa<LoadInst>(Scalar) ? 0 : 1;
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return Cpu.Subgroup ? 1 : countMovedRegisters(*Shuffle, Cpu);
  if (onlyFeedsSplats(I))
    return 0;
  return (Cpu.VectorBits != 0 || Cpu.Subgroup != 0) &&
         elementCount(I.getOperand(0)->getType()) > 1;
}

} // namespace

Counts countBlockMove(const MemIntrinsic &Move, uint64_t Runs, uint64_t Bytes,
                      const Machine &Cpu) {
  if (Runs == 0)
    return {};
  uint64_t Accesses = report::multiplyCounts(
      Runs, divideCeil(Bytes / Runs,
                       Cpu.VectorBits ? Cpu.VectorBits / 8
                                      : Move.getDataLayout().getPointerSize()));
  bool Reads = isa<MemTransferInst>(Move);
  return {.Loads = Reads ? Accesses : 0,
          .Stores = Accesses,
          .BytesLoaded = Reads ? Bytes : 0,
          .BytesStored = Bytes};
}

Counts countInstruction(const Instruction &I, const Machine &Cpu) {
  if (isa<LoadInst, StoreInst>(I)) {
    Type *Ty = getLoadStoreType(&I);
    uint64_t Bytes = I.getDataLayout().getTypeStoreSize(Ty);
    if (isa<LoadInst>(I))
      return {.Loads = Cpu.registersFor(Ty), .BytesLoaded = Bytes};
    return {.Stores = Cpu.registersFor(Ty), .BytesStored = Bytes};
  }
  if (auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && Call->getIntrinsicID() == Intrinsic::masked_load)
    return {.Loads = Cpu.registersFor(I.getType()),
            .BytesLoaded = activeBytes(I.getType(), Call->getArgOperand(1))};
  if (auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && Call->getIntrinsicID() == Intrinsic::masked_store) {
    Type *Ty = Call->getArgOperand(0)->getType();
    return {.Stores = Cpu.registersFor(Ty),
            .BytesStored = activeBytes(Ty, Call->getArgOperand(2))};
  }
  if (isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst>(I))
    return {.Shuffles = countShuffles(I, Cpu)};
  if (isa<BitCastInst, FreezeInst, PHINode>(I) || I.isTerminator())
    return {};
  unsigned Widest = Cpu.registersFor(I.getType());
  for (const Value *Operand : I.operand_values())
    Widest = std::max(Widest, Cpu.registersFor(Operand->getType()));
  return {.Compute = Widest};
}

} // namespace matlens
