#include "analyzer/verify/Memory.h"

#include "analyzer/verify/Addresses.h"

#include "llvm/IR/Type.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace matlens::run {

void Cell::takeContent(const Cell &From) {
  Slack = From.Slack;
  Value = From.Value;
  Padding = From.Padding;
  TypeID = From.TypeID;
  Size = From.Size;
  Index = From.Index;
}

bool isOneElement(ArrayRef<Cell> Cells) {
  for (auto [Index, C] : enumerate(Cells))
    if (C.Index != Index || C.Size != Cells.size() ||
        C.TypeID != Cells[0].TypeID || C.Slack != Cells[0].Slack)
      return false;
  return true;
}

static void encodeBits(MutableArrayRef<Cell> Cells, unsigned Width,
                       ArrayRef<BoundedValue> Lanes) {
  for (Cell &C : Cells)
    C.takeContent({.Padding = 0xFF});
  for (size_t Bit = 0; Bit < Lanes.size() * Width; ++Bit) {
    const BoundedValue &L = Lanes[Bit / Width];
    unsigned From = Bit % Width;
    Cell &C = Cells[Bit / 8];
    C.Value |= (L.Words[From / 64] >> From % 64 & 1) << Bit % 8;
    C.Padding &= ~(1 << Bit % 8);
    C.Slack = std::max(C.Slack, L.Slack);
  }
}

static void decodeBits(ArrayRef<Cell> Cells, unsigned Width,
                       MutableArrayRef<BoundedValue> Lanes) {
  size_t Bits = Lanes.size() * Width;
  // A load is only defined on what a store of as many bits has left.
  bool Fits = Cells.back().Padding == uint8_t(Bits % 8 ? 0xFF << Bits % 8 : 0);
  fill(Lanes, Fits ? BoundedValue() : UnknownValue);
  for (size_t Bit = 0; Bit < Bits; ++Bit) {
    BoundedValue &L = Lanes[Bit / Width];
    unsigned To = Bit % Width;
    const Cell &C = Cells[Bit / 8];
    L.Words[To / 64] |= uint64_t(C.Value >> Bit % 8 & 1) << To % 64;
    if (C.Slack != 0 || (C.Padding >> Bit % 8 & 1))
      L.Slack = Unknown;
  }
}

void encode(MutableArrayRef<Cell> Cells, const Type *Element,
            ArrayRef<BoundedValue> Lanes) {
  unsigned Width = widthOf(Element);
  if (Width % 8)
    return encodeBits(Cells, Width, Lanes);
  Cell Content{.TypeID = uint8_t(Element->getTypeID()),
               .Size = uint8_t(Width / 8)};
  Cell *Next = Cells.begin();
  for (const BoundedValue &L : Lanes) {
    // A NaN may have any payload, so its bytes are not exact.
    Content.Slack = L.Slack == 0 && isNaN(L, Element) ? SignOnly : L.Slack;
    for (Content.Index = 0; Content.Index < Content.Size; ++Content.Index) {
      Content.Value = L.Words[Content.Index / 8] >> Content.Index % 8 * 8;
      Next++->takeContent(Content);
    }
  }
}

void decode(ArrayRef<Cell> Cells, const Type *Element,
            MutableArrayRef<BoundedValue> Lanes) {
  unsigned Width = widthOf(Element);
  if (Width % 8)
    return decodeBits(Cells, Width, Lanes);
  for (BoundedValue &L : Lanes) {
    ArrayRef<Cell> Bytes = Cells.take_front(Width / 8);
    Cells = Cells.drop_front(Width / 8);
    uint64_t Low = 0, High = 0, Doubts = 0;
    for (const Cell &C : reverse(Bytes)) {
      High = High << 8 | Low >> 56;
      Low = Low << 8 | C.Value;
      Doubts |= bit_cast<uint64_t>(C.Slack) | C.Padding;
    }
    L = {.Words = {Low, High}};
    if (!Doubts)
      continue;
    if (Bytes[0].TypeID != Element->getTypeID() || !isOneElement(Bytes))
      L.Slack = Unknown;
    else if (Bytes[0].Slack != SignOnly || !isNaN(L, Element))
      L.Slack = Bytes[0].Slack;
  }
}

MutableArrayRef<Cell> Buffer::touch(Span S) {
  if (Cells.empty())
    First = S.Begin;
  if (S.Begin < First) {
    // Growing by at least the present size keeps a walk downwards linear.
    uint64_t More = std::max<uint64_t>(First - S.Begin, Cells.size());
    Cells.insert(Cells.begin(), More, Cell());
    First -= More;
  }
  if (S.End > First + Cells.size())
    Cells.resize(S.End - First);
  Touched.include(S);
  return cells(S);
}

void Buffer::forget() {
  Cells.clear();
  Touched = {};
}

std::string Buffer::describe(uint64_t Address, unsigned ElementBytes) const {
  auto Rank = [&](const Pointer &P) {
    return std::tuple(P.IsWrittenThrough, P.Address <= Address, P.Address);
  };
  const Pointer &Best = *max_element(
      Pointers, [&](auto &A, auto &B) { return Rank(A) < Rank(B); });
  int64_t Offset = Address - Best.Address;
  if (ElementBytes == 0 || Offset % ElementBytes != 0)
    return formatv("byte {0} of {1}", Offset, Best.Name);
  return formatv("element {0} of {1}", Offset / ElementBytes, Best.Name);
}

Memory::Memory() : Base(claimAddresses(Slots * SlotBytes)) {}

Buffer *Memory::add(Buffer::Kind What, std::string Name) {
  if (Buffers.size() == Slots)
    return nullptr;
  uint64_t Origin = origin(Buffers.size());
  Buffer &B = Buffers.emplace_back();
  B.What = What;
  B.Bounds = {Origin - SlotBytes / 16, Origin + BufferBytes};
  B.Pointers.push_back({std::move(Name), Origin});
  return &B;
}

uint8_t *Memory::bytesAt(uint64_t Address) {
  return bit_cast<uint8_t *>(Address);
}

Span Memory::pagesOf(const Buffer &B) {
  if (B.What == Buffer::Stack || B.Touched.empty())
    return {};
  uint64_t Page = sys::Process::getPageSizeEstimate();
  return {alignDown(B.Touched.Begin, Page), alignTo(B.Touched.End, Page)};
}

Error Memory::install() {
  for (Buffer &B : Buffers) {
    Span Pages = pagesOf(B);
    if (Pages.empty())
      continue;
    if (!mapPages(Pages.Begin, Pages.End - Pages.Begin))
      return createStringError("cannot map a buffer");
    Mapped.push_back(Pages);
    std::fill(bytesAt(Pages.Begin), bytesAt(Pages.End), Filler);
    uint8_t *Byte = bytesAt(B.Touched.Begin);
    B.IsAllReadable = B.IsAllWritten = true;
    for (const Cell &C : B.cells(B.Touched)) {
      // Where the result is only written, no stale byte can pass for it.
      *Byte++ = C.Drawn ? C.Initial : C.Written ? ~C.Value : Filler;
      B.IsAllReadable &= C.Readable;
      B.IsAllWritten &= C.Written;
    }
  }
  return Error::success();
}

void Memory::clear() {
  for (Span Pages : Mapped)
    unmapPages(Pages.Begin, Pages.End - Pages.Begin);
  Mapped.clear();
  Buffers.clear();
}

} // namespace matlens::run
