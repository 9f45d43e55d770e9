// Times several builds of one function against each other.

#pragma once

#include "analyzer/report/Estimate.h"

#include "llvm/ADT/ArrayRef.h"

#include <chrono>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

struct BenchOptions {
  /// The processor time that the samples of one lowering take together.
  std::chrono::milliseconds Time{100};
  /// For all lowerings of a function; 0 means none.
  std::chrono::seconds TimeLimit{60};
  bool Tune = false;
};

/// Each object has the caller of a lowering of \p Original. Their samples take
/// turns, so that a busy machine slows all alike, and equal objects share
/// theirs. This forks.
std::vector<report::Timing> timeObjects(llvm::ArrayRef<std::string> Objects,
                                        const llvm::Function &Original,
                                        const BenchOptions &Opts);

} // namespace matlens
