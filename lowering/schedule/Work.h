// What a piece of code executes, and the cycles that a core takes for it. The
// model ranks choices; it does not predict run time.

#pragma once

#include "lowering/schedule/Machine.h"

namespace matlens {

/// Scalar operations that enter a tile.
inline constexpr double TileOverhead = 6;

struct Work {
  double Arithmetic = 0, Loads = 0, Stores = 0, Shuffles = 0, Scalar = 0;

  double total() const {
    return Arithmetic + Loads + Stores + Shuffles + Scalar;
  }
  /// When the busiest unit sets the pace, as in a long loop.
  double overlapped(const Throughput &T) const {
    return std::max({Arithmetic / T.Arithmetic, Loads / T.Loads,
                     Stores / T.Stores, Shuffles / T.Shuffles,
                     (Arithmetic + Shuffles) / T.Vector, total() / T.Issue});
  }
  /// When each step waits for the one before.
  double inSequence(const Throughput &T) const {
    return Arithmetic / T.Arithmetic + Loads / T.Loads + Stores / T.Stores +
           Shuffles / T.Shuffles + Scalar / T.Issue;
  }
};

inline double shufflesToTranspose(unsigned Strips, unsigned Lanes) {
  return double(Strips) * llvm::Log2_32(Lanes);
}

} // namespace matlens
