// The memory of one case as the literal reading sees it: for every byte its
// value before and after, its slack, and how it was accessed.
//
// Each buffer has a slot of its own in one range of addresses. The
// lowered code later runs at the same addresses, so pointers compare as values.

#pragma once

#include "analyzer/verify/BoundedValue.h"

#include "llvm/Support/Error.h"

#include <deque>
#include <string>
#include <vector>

namespace matlens::run {

struct Cell {
  /// Of the element that this byte belongs to.
  double Slack = 0;
  uint8_t Value = 0;
  /// The bits of Value that no element covers.
  uint8_t Padding = 0;
  /// This is byte Index of an element of Size bytes with this Type::TypeID.
  /// Size is 0 where elements do not fill whole bytes.
  uint8_t TypeID = 0, Size = 0, Index = 0;

  uint8_t Initial = 0;
  /// Counted up by the literal reading and down by the lowered code.
  uint8_t VolatileAccesses = 0;
  /// It has an initial value, since it was read before it was written.
  bool Drawn : 1 = false;
  bool Written : 1 = false;
  bool Readable : 1 = false;

  bool filled() const { return Drawn || Written; }
  void takeContent(const Cell &From);
};

/// Packs lanes bit by bit, as a vector store does.
void encode(llvm::MutableArrayRef<Cell> Cells, const llvm::Type *Element,
            llvm::ArrayRef<BoundedValue> Lanes);
void decode(llvm::ArrayRef<Cell> Cells, const llvm::Type *Element,
            llvm::MutableArrayRef<BoundedValue> Lanes);
/// Whether the cells are all the bytes of one element, in order.
bool isOneElement(llvm::ArrayRef<Cell> Cells);

/// Bytes from Begin up to End.
struct Span {
  uint64_t Begin = 0, End = 0;

  bool empty() const { return Begin == End; }
  bool contains(Span S) const {
    return Begin <= S.Begin && S.Begin <= S.End && S.End <= End;
  }
  bool meets(Span S) const { return Begin < S.End && S.Begin < End; }
  void include(Span S) {
    *this = empty() ? S : Span{std::min(Begin, S.Begin), std::max(End, S.End)};
  }
};

/// A name for an address in a buffer.
struct Pointer {
  std::string Name;
  uint64_t Address = 0;
  bool IsWrittenThrough = false;
};

class Buffer {
public:
  enum Kind { Global, Pointee, Stack } What = Pointee;
  /// What may be accessed, and what was.
  Span Bounds, Touched;
  /// More than one where arguments overlap.
  llvm::SmallVector<Pointer, 1> Pointers;
  /// The function gets a copy, so nothing shows what it does with it.
  bool IsByValue = false;
  /// Whether that holds for all of Touched. Set by Memory::install().
  bool IsAllReadable = false, IsAllWritten = false;

  /// Adds S to Touched. The result is good until the next call.
  llvm::MutableArrayRef<Cell> touch(Span S);
  /// S must lie in Touched.
  llvm::MutableArrayRef<Cell> cells(Span S) {
    return {Cells.data() + (S.Begin - First), S.End - S.Begin};
  }
  void forget();
  /// Such as "`c`[5]".
  std::string describe(uint64_t Address, unsigned ElementBytes) const;

private:
  uint64_t First = 0;
  std::vector<Cell> Cells;
};

class Memory {
public:
  static constexpr uint64_t SlotBytes = 32 << 20;
  /// How far a buffer may reach above its origin.
  static constexpr uint64_t BufferBytes = 24 << 20;
  static constexpr unsigned Slots = 1024;

  Memory();

  /// A page boundary in the slot, with room for negative offsets below it.
  uint64_t origin(size_t Slot) const {
    return Base + Slot * SlotBytes + SlotBytes / 8;
  }
  /// Slots or more for an address outside the range.
  uint64_t slotOf(uint64_t Address) const {
    return (Address - Base) / SlotBytes;
  }
  Buffer *find(uint64_t Address) {
    return slotOf(Address) < Buffers.size() ? &Buffers[slotOf(Address)]
                                            : nullptr;
  }
  /// A buffer that may use most of the next slot, or null if none is left.
  Buffer *add(Buffer::Kind What, std::string Name);

  /// Maps the touched pages with their initial bytes. All others are guards.
  llvm::Error install();
  /// Takes the pages and the buffers away again.
  void clear();

  /// The pages that install() maps for a buffer.
  static Span pagesOf(const Buffer &B);
  static uint8_t *bytesAt(uint64_t Address);
  /// What install() puts where the literal reading touched nothing.
  static constexpr uint8_t Filler = 0xA5;

  std::deque<Buffer> Buffers;

private:
  uint64_t Base;
  std::vector<Span> Mapped;
};

} // namespace matlens::run
