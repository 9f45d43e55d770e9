// The cost model, in cycles. It ranks choices; it does not predict run time.

#pragma once

#include "lowering/schedule/Plan.h"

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

/// Whether a row times a column is best summed across lanes.
bool isCheaperAsDot(const Graph &G, NodeId Product, const Machine &Cpu);

/// The cycles of a product in vector registers, and on AMX with its packing.
double tiledCycles(const Graph &G, NodeId Product, const Machine &Cpu);
double amxCycles(const Graph &G, NodeId Product, const UnitChoice &Unit,
                 const Machine &Cpu);

/// The cycles of each region, with its copies, checks and spills.
std::vector<double> estimateCycles(const Graph &G, const Plan &P);

} // namespace matlens
