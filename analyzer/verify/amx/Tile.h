// The tile instructions of AMX, after the Intel SDM: their operation, and the
// shapes for which they raise #UD (exception classes AMX-E3 to AMX-E5).

#pragma once

#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>

namespace matlens::run {

struct TileShape {
  unsigned Rows = 0, Bytes = 0;

  bool operator==(const TileShape &) const = default;
};

struct Tile {
  static constexpr unsigned MaxRows = 16, MaxBytes = 64;

  TileShape Shape;
  std::array<std::array<uint8_t, MaxBytes>, MaxRows> Rows{};
};

/// The first letter is for the left operand.
enum class TileProduct { SS, SU, US, UU, Bf16, Fp16 };

llvm::Error checkShape(TileShape Shape);

/// Sum += Left * Right, where a row of Right holds 4 bytes of each column:
///
///     Left   row m:  k0 k1 k2 k3   k4 k5 k6 k7
///     Right  row 0:  k0 k1 k2 k3 of column 0,  k0 k1 k2 k3 of column 1, ...
///            row 1:  k4 k5 k6 k7 of column 0,  ...
///
/// The shapes must fit each other.
void multiplyTiles(TileProduct Kind, Tile &Sum, const Tile &Left,
                   const Tile &Right);

} // namespace matlens::run
