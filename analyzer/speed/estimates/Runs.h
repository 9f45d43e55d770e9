// How often each block of optimized code, and then of machine code, runs in a
// typical call.

#pragma once

#include "analyzer/speed/estimates/MachineCode.h"
#include "analyzer/support/Parameters.h"

#include "llvm/IR/ValueMap.h"

namespace matlens {

/// \p Given, and AssumedBound for every other integer parameter.
ParameterValues typicalValues(const llvm::Function &F, ParameterValues Given);

class TypicalRuns {
public:
  /// Comes before the back end, which rewrites the control of loops. No two
  /// operands overlap in a typical call.
  TypicalRuns(llvm::Function &F, const ParameterValues &Given);

  /// By machine block.
  std::vector<uint64_t> of(const MachineCode &Code) const;

private:
  /// A block that the back end replaces passes no count on.
  struct Config : llvm::ValueMapConfig<const llvm::BasicBlock *> {
    enum : uint8_t { FollowRAUW = false };
  };
  llvm::ValueMap<const llvm::BasicBlock *, uint64_t, Config> Runs;
};

} // namespace matlens
