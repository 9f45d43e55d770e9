// What an intrinsic does for each element, LLVM's own and those of a target.

#pragma once

#include <cstdint>

namespace llvm {
class IntrinsicInst;
} // namespace llvm

namespace matlens {

struct IntrinsicEffect {
  enum Kind {
    Nothing,
    Computes,
    Shuffles,
    Loads,
    Stores,
    Gathers,
    Scatters
  } Does = Computes;
  /// Arithmetic operations for each lane of its result, or of the operand that
  /// it reduces.
  unsigned Operations = 0;
  bool Reduces = false;
  /// It works on the first lane alone.
  bool IsScalar = false;
};

IntrinsicEffect effectOf(const llvm::IntrinsicInst &Call);

} // namespace matlens
