#include "analyzer/bench/Buffers.h"

#include "analyzer/count/BlockRuns.h"
#include "analyzer/run/Steering.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>

using namespace llvm;

namespace matlens {
namespace {

constexpr uint64_t BufferBytes = uint64_t{1} << 30;
/// A multiple of any page size.
constexpr uint64_t ChunkBytes = 1 << 16;
/// Buffers start on a cache line, but not at the same place in their pages,
/// where a CPU would take a load for dependent on a store.
constexpr uint64_t StaggerBytes = 21 * 64;
/// Between the targets of neighbours in an array of pointers.
constexpr uint64_t RowBytes = 16384 + 64;

const Buffers *Installed = nullptr;
char *Base = nullptr;

char *originOf(unsigned Id) {
  return Base + Id * BufferBytes + BufferBytes / 16 + Id * StaggerBytes % 4096;
}

bool isLoad(const Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return isa<LoadInst>(I) || (Call && Call->getIntrinsicID() ==
                                          Intrinsic::matrix_column_major_load);
}

uint64_t bitsOfOne(const Type *Element) {
  if (!Element->isFloatingPointTy())
    return 1;
  return APFloat::getOne(Element->getFltSemantics())
      .bitcastToAPInt()
      .getZExtValue();
}

} // namespace

Buffers::Buffers(const Function &F) : All(F.arg_size()) {
  for (const Argument &A : F.args())
    ByPointer[&A] = A.getArgNo();
  run::SteeringValues Steering = run::findSteeringValues(*F.getParent());
  for (const BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (const Instruction &I : *Block)
      if (isLoad(I))
        noteLoad(I, Steering.contains(&I));
}

void Buffers::noteLoad(const Instruction &Load, bool Steers) {
  const DataLayout &DL = Load.getDataLayout();
  const Value *Pointer = Load.getOperand(0);
  const Value *Object = getUnderlyingObjectAggressive(Pointer);
  Type *Element = Load.getType()->getScalarType();
  if (!ByPointer.contains(Object) || !Element->isSingleValueType() ||
      DL.getTypeStoreSize(Element) > sizeof(uint64_t))
    return;
  Buffer &From = All[ByPointer.at(Object)];
  Content Own{bitsOfOne(Element), unsigned(DL.getTypeStoreSize(Element))};
  int64_t Offset = 0;
  bool IsField =
      !Load.getType()->isVectorTy() &&
      GetPointerBaseWithConstantOffset(Pointer, Offset, DL) == Object;

  if (Element->isPointerTy()) {
    From.Fill = IsField || From.Fill ? From.Fill : Own;
    Content &Slot = IsField ? From.Fields[Offset] : *From.Fill;
    Own.Pointee = ByPointer[&Load] = Slot.Pointee.value_or(All.size());
    Slot = Own;
    All.resize(std::max<size_t>(All.size(), *Own.Pointee + 1));
  } else if (IsField && Element->isIntegerTy()) {
    // A single byte is more likely a flag than a size.
    Own.Bits = Steers && Own.Bytes > 1 ? AssumedBound : 1;
    From.Fields.try_emplace(Offset, Own);
  } else if (!From.Fill || (From.Fill->Bits == 1 && !From.Fill->Pointee)) {
    // An integer 1 would be a denormal to a float in the same struct.
    From.Fill = Own;
  }
}

bool Buffers::fillPages(uintptr_t Address) const {
  uint64_t Distance = Address - bit_cast<uintptr_t>(Base);
  uint64_t Id = Distance / BufferBytes;
  // The first chunk of each buffer stops a loop that runs off the one before.
  if (Id >= All.size() || Distance % BufferBytes < ChunkBytes)
    return false;
  char *Chunk = Base + alignDown(Distance, ChunkBytes);
  if (mprotect(Chunk, ChunkBytes, PROT_READ | PROT_WRITE) != 0)
    return false;
  int64_t First = Chunk - originOf(Id);
  auto Put = [&](int64_t Offset, Content C, int64_t Row) {
    if (C.Pointee)
      C.Bits = bit_cast<uintptr_t>(originOf(*C.Pointee) + Row * RowBytes);
    if (uint64_t At = Offset - First; At <= ChunkBytes - C.Bytes)
      std::memcpy(Chunk + At, &C.Bits, C.Bytes);
  };
  if (const std::optional<Content> &Fill = All[Id].Fill)
    for (int64_t At = First; At < First + int64_t{ChunkBytes};
         At += Fill->Bytes)
      Put(At, *Fill, At / Fill->Bytes);
  else
    std::memset(Chunk, 0, ChunkBytes);
  for (const auto &[Offset, Field] : All[Id].Fields)
    Put(Offset, Field, 0);
  return true;
}

Expected<std::vector<void *>> Buffers::install() const {
  void *Range = mmap(nullptr, (All.size() + 1) * BufferBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Range == MAP_FAILED)
    return createStringError("cannot reserve addresses for the buffers");
  Base = static_cast<char *>(Range);
  Installed = this;
  struct sigaction OnFault = {};
  OnFault.sa_flags = SA_SIGINFO;
  OnFault.sa_sigaction = [](int, siginfo_t *Fault, void *) {
    // The instruction runs again: on the new pages, or to its end.
    static void *Last = nullptr;
    if (std::exchange(Last, Fault->si_addr) == Fault->si_addr ||
        !Installed->fillPages(bit_cast<uintptr_t>(Fault->si_addr)))
      std::signal(SIGSEGV, SIG_DFL);
  };
  sigaction(SIGSEGV, &OnFault, nullptr);

  std::vector<void *> Origins;
  for (unsigned Id : seq(All.size()))
    Origins.push_back(originOf(Id));
  return Origins;
}

} // namespace matlens
