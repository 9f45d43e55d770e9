// The innermost loop of a product in vector registers, and the tile that suits
// it.

#pragma once

#include "lowering/schedule/Work.h"

namespace matlens {

/// A product as its kernel sees it: vectors run down the M rows. A product of
/// one row is computed turned, so that they run along it.
struct Microkernel {
  unsigned M, N, K;
  unsigned Lanes;
  /// Multiply and add are one operation.
  bool Contracts;
  /// The operand that is read in vectors has to be transposed on the way.
  bool Transposes;
  /// An odd strip is one load.
  bool Masks;
  /// Columns may share a register.
  bool Groups;
};

struct Blocking {
  Shape Tile;
  unsigned ColumnsPerRegister = 1;
};

Microkernel kernelOf(const Graph &G, NodeId Product, const Machine &Cpu,
                     bool Transposes);

/// How many k a kernel takes at once when it does not unroll them all.
inline constexpr unsigned LoopDepthStep = 4;

/// The tile with the fewest cycles among those that fit the registers.
Blocking bestBlocking(const Microkernel &K, const Machine &Cpu);

/// Whether transposing the left operand once, into a temporary, beats
/// transposing it again for each column of tiles.
bool isCheaperPacked(const Graph &G, NodeId Product, const Machine &Cpu);

/// How a tile's sums lie in registers.
struct SumRegisters {
  /// In each column, and then for the rows that are left.
  unsigned Strips, Groups;
  unsigned RaggedRows;

  SumRegisters(const Microkernel &K, Blocking B)
      : Strips(llvm::divideCeil(B.Tile.Rows, K.Lanes)), Groups(0),
        RaggedRows(B.Tile.Rows % K.Lanes) {
    if (B.ColumnsPerRegister > 1 && RaggedRows != 0 && B.Tile.Columns > 1) {
      --Strips;
      Groups = llvm::divideCeil(B.Tile.Columns, B.ColumnsPerRegister);
    }
  }
};

/// What each k takes to bring both operands to columns that share registers.
Work workOfGroups(const Microkernel &K, Blocking B);

} // namespace matlens
