// The integers and pointers that a path has stored. Copies of a Memory share
// their cells until one of them writes.

#pragma once

#include "analyzer/count/walk/Scalar.h"

#include <memory>
#include <vector>

namespace matlens::walk {

struct Address {
  ObjectId Object = 0;
  int64_t Offset = 0;

  auto operator<=>(const Address &) const = default;
};

struct Cell {
  enum Kind : uint8_t {
    Value,
    Fill, ///< Content is in each byte.
    Copy  ///< Content points to bytes that nothing had written.
  };
  Address At;
  int64_t Bytes = 0;
  Kind Holds = Value;
  Scalar Content;

  int64_t end() const { return At.Offset + Bytes; }
};

class Memory {
public:
  /// In the order of their addresses. They do not overlap.
  llvm::ArrayRef<Cell> cells() const {
    return Cells ? llvm::ArrayRef<Cell>(*Cells) : llvm::ArrayRef<Cell>();
  }
  llvm::MutableArrayRef<Cell> cellsToChange() { return own(); }
  bool sharesCellsWith(const Memory &Other) const {
    return Cells == Other.Cells;
  }

  /// Those that overlap the range.
  llvm::ArrayRef<Cell> within(Address At, int64_t Bytes) const;
  void write(const Cell &New);
  void copy(Address To, const Scalar &Source, int64_t Bytes);
  /// The range reads again as it did before the call.
  void erase(Address At, int64_t Bytes);
  void erase(ObjectId Object) { erase({Object, -Farthest}, 2 * Farthest); }

  /// No object reaches beyond this.
  static constexpr int64_t Farthest = int64_t{1} << 60;

private:
  std::vector<Cell> &own();

  std::shared_ptr<std::vector<Cell>> Cells;
};

/// The bytes of \p Whole from \p Offset on, in a little-endian machine.
Cell partOf(const Cell &Whole, int64_t Offset, int64_t Bytes);

} // namespace matlens::walk
