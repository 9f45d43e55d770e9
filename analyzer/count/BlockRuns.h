// How often each block runs in one call.

#pragma once

#include "analyzer/report/Reasons.h"
#include "analyzer/support/Parameters.h"

#include "llvm/ADT/DenseMap.h"

#include <string>
#include <vector>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace matlens {

/// Stands in for a bound or a trip count that nothing gives.
inline constexpr int64_t AssumedBound = 64;

/// By instruction: values whose product is to be summed over its executions.
using Factors = llvm::DenseMap<const llvm::Instruction *,
                               llvm::SmallVector<llvm::Value *, 3>>;

struct BlockRuns {
  llvm::DenseMap<const llvm::BasicBlock *, uint64_t> Runs;
  llvm::DenseMap<const llvm::Instruction *, uint64_t> Sums;
  /// What had to be assumed, where it bears on tagged instructions.
  std::vector<report::Assumption> Assumed;
};

struct Viewpoint {
  /// In a kernel.
  unsigned Lane = 0;
  /// Whether the guards of raised nests, where nothing decides them, also fail.
  bool FallsBack = false;
};

BlockRuns countBlockRuns(llvm::Function &F, const ParameterValues &Parameters,
                         const Factors &Summed = Factors(),
                         Viewpoint From = {});

} // namespace matlens
