// Finds the integers that reach an address, a stride, an index or a branch.
// Drawn from their whole range, they would make nearly every case undefined.

#pragma once

#include "llvm/ADT/DenseMap.h"

#include <limits>

namespace llvm {
class Module;
class Value;
} // namespace llvm

namespace matlens::run {

/// The values that suit the uses of an integer, if it reaches them unchanged.
struct Range {
  uint64_t Least = 0;
  uint64_t Most = std::numeric_limits<uint64_t>::max();
  /// It decides when a loop ends.
  bool IsBound = false;

  bool operator==(const Range &) const = default;
};

using SteeringValues = llvm::DenseMap<const llvm::Value *, Range>;

SteeringValues findSteeringValues(const llvm::Module &M);

} // namespace matlens::run
