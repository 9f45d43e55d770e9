#include "analyzer/count/walk/Memory.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace matlens::walk {

Cell partOf(const Cell &Whole, int64_t Offset, int64_t Bytes) {
  Cell Part = Whole;
  Part.At.Offset = Offset;
  Part.Bytes = Bytes;
  int64_t Skipped = Offset - Whole.At.Offset;
  if (Whole.Holds == Cell::Copy) {
    Part.Content.Number += Skipped;
  } else if (Whole.Holds == Cell::Value && Bytes != Whole.Bytes) {
    Part.Content = Whole.Content.isNumber() && Whole.Bytes <= 8
                       ? Scalar::of(SignExtend64(
                             Whole.Content.Number >> 8 * Skipped, 8 * Bytes))
                       : Scalar();
    Part.Content.Erratic = Whole.Content.movesAt();
  }
  return Part;
}

std::vector<Cell> &Memory::own() {
  if (!Cells || Cells.use_count() > 1)
    Cells = std::make_shared<std::vector<Cell>>(cells().begin(), cells().end());
  return *Cells;
}

ArrayRef<Cell> Memory::within(Address At, int64_t Bytes) const {
  const Cell *First = partition_point(cells(), [&](const Cell &C) {
    return Address{C.At.Object, C.end()} <= At;
  });
  const Cell *End = std::partition_point(First, cells().end(), [&](auto &C) {
    return C.At < Address{At.Object, At.Offset + Bytes};
  });
  return {First, End};
}

void Memory::erase(Address At, int64_t Bytes) {
  ArrayRef<Cell> Hit = within(At, Bytes);
  if (Hit.empty() || Bytes == 0)
    return;
  SmallVector<Cell, 2> Edges;
  if (const Cell &First = Hit.front(); First.At < At)
    Edges.push_back(
        partOf(First, First.At.Offset, At.Offset - First.At.Offset));
  if (int64_t End = At.Offset + Bytes; Hit.back().end() > End)
    Edges.push_back(partOf(Hit.back(), End, Hit.back().end() - End));
  size_t Index = Hit.begin() - cells().begin();
  std::vector<Cell> &All = own();
  All.insert(All.erase(All.begin() + Index, All.begin() + Index + Hit.size()),
             Edges.begin(), Edges.end());
}

void Memory::write(const Cell &New) {
  if (New.Bytes == 0)
    return;
  ArrayRef<Cell> Hit = within(New.At, New.Bytes);
  if (Hit.size() == 1 && Hit[0].At == New.At && Hit[0].Bytes == New.Bytes) {
    size_t Index = Hit.begin() - cells().begin();
    own()[Index] = New;
    return;
  }
  erase(New.At, New.Bytes);
  std::vector<Cell> &All = own();
  All.insert(partition_point(All, [&](const Cell &C) { return C.At < New.At; }),
             New);
}

void Memory::copy(Address To, const Scalar &Source, int64_t Bytes) {
  Address From{Source.Base, Source.Number};
  std::vector<Cell> Written = within(From, Bytes);
  write({To, Bytes, Cell::Copy, Source});
  for (const Cell &C : Written) {
    int64_t First = std::max(C.At.Offset, From.Offset);
    Cell Part =
        partOf(C, First, std::min(C.end(), From.Offset + Bytes) - First);
    Part.At = {To.Object, To.Offset + First - From.Offset};
    Part.Content.makeErratic(Source.movesAt());
    write(Part);
  }
}

} // namespace matlens::walk
