#include "analyzer/verify/device/Block.h"

#include "analyzer/verify/device/Protocol.h"

#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::support::endian;
using matlens::device::BlockAlignment;

namespace matlens::run {
namespace {

constexpr uint64_t WordBytes = sizeof(uint64_t);

/// What the buffer has in real memory.
Span installed(const Buffer &B) {
  return Memory::pagesOf(B).empty() ? Span() : B.Touched;
}

} // namespace

DeviceBlock::DeviceBlock(Memory &Mem, ArrayRef<ArgumentWord> Arguments)
    : Mem(Mem) {
  Bytes.resize(alignTo((Arguments.size() + 1) * WordBytes, BlockAlignment));
  for (const Buffer &B : Mem.Buffers) {
    Span Used = installed(B);
    Span Around = Used.empty()
                      ? Span{B.Pointers[0].Address, B.Pointers[0].Address}
                      : Used;
    Span Addresses{alignDown(Around.Begin, BlockAlignment) - BlockAlignment,
                   alignTo(Around.End, BlockAlignment) + BlockAlignment};
    Segments.push_back({Addresses, Bytes.size()});
    Bytes.append(Addresses.End - Addresses.Begin, char(Memory::Filler));
    if (!Used.empty())
      std::copy(Memory::bytesAt(Used.Begin), Memory::bytesAt(Used.End),
                &Bytes[offsetOf(Used.Begin)]);
  }
  for (auto [Number, Word] : enumerate(Arguments)) {
    write64le(&Bytes[Number * WordBytes], Word.Bits);
    if (Word.IsAddress)
      placePointer(Number * WordBytes, Word.Bits);
  }
  for (Buffer &B : Mem.Buffers)
    notePointers(B);
}

uint64_t DeviceBlock::offsetOf(uint64_t Address) const {
  const Segment &S = Segments[Mem.slotOf(Address)];
  return S.Offset + (Address - S.Addresses.Begin);
}

void DeviceBlock::placePointer(uint64_t Place, uint64_t Address) {
  if (!Mem.find(Address))
    return;
  write64le(&Bytes[Place], offsetOf(Address));
  PointersIn.push_back(Place);
}

/// Finds the pointers that the function loads from B or stores to it.
void DeviceBlock::notePointers(Buffer &B) {
  Span Used = installed(B);
  for (uint64_t Address = Used.Begin; Address + WordBytes <= Used.End;
       ++Address) {
    ArrayRef<Cell> Cells = B.cells({Address, Address + WordBytes});
    if (Cells[0].TypeID != Type::PointerTyID || !isOneElement(Cells))
      continue;
    // Addresses differ from run to run, and a recorded case must not.
    uint64_t Place = offsetOf(Address);
    write64le(&Bytes[Place],
              Cells[0].Drawn ? read64le(&Bytes[Place]) : ~uint64_t(0));
    placePointer(Place, read64le(&Bytes[Place]));
    uint64_t Final = 0;
    for (const Cell &C : reverse(Cells))
      Final = Final << 8 | C.Value;
    if (Mem.find(Final)) {
      PointersOut.push_back(Place);
      Distances.push_back(Final - offsetOf(Final));
    }
  }
}

std::optional<std::string> DeviceBlock::copyBack(StringRef After) {
  Bytes = After;
  for (auto [Place, Distance] : zip(PointersOut, Distances))
    write64le(&Bytes[Place], read64le(&Bytes[Place]) + Distance);
  for (auto [B, S] : zip(Mem.Buffers, Segments)) {
    Span Used = installed(B);
    const char *Byte = &Bytes[S.Offset];
    for (uint64_t Address = S.Addresses.Begin; Address < S.Addresses.End;
         ++Address, ++Byte) {
      if (Used.contains({Address, Address + 1}))
        *Memory::bytesAt(Address) = *Byte;
      else if (uint8_t(*Byte) != Memory::Filler)
        return "it writes " + B.describe(Address, 0) +
               ", which the original does not";
    }
    // A device does not tell how often it has accessed a byte.
    if (!Used.empty())
      for (Cell &C : B.cells(Used))
        C.VolatileAccesses = 0;
  }
  return std::nullopt;
}

} // namespace matlens::run
