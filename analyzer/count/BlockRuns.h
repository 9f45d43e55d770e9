// How often each block runs in one call.

#pragma once

#include "analyzer/Parameters.h"

#include "llvm/ADT/DenseMap.h"

#include <string>
#include <vector>

namespace llvm {
class BasicBlock;
class Function;
} // namespace llvm

namespace matlens {

/// Stands in for a bound or a trip count that nothing gives.
inline constexpr int64_t AssumedBound = 64;

struct BlockRuns {
  llvm::DenseMap<const llvm::BasicBlock *, uint64_t> Runs;
  /// What had to be assumed, where it bears on tagged instructions.
  std::vector<std::string> Assumed;
};

BlockRuns countBlockRuns(llvm::Function &F, const ParameterValues &Parameters);

} // namespace matlens
