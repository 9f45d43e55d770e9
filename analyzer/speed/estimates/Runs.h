// How often each block of optimized code, and then of machine code, runs in a
// typical call.

#pragma once

#include "analyzer/speed/estimates/MachineCode.h"

#include "llvm/IR/ValueMap.h"

namespace matlens {

struct Scenario;

class TypicalRuns {
public:
  /// Comes before the back end, which rewrites the control of loops. No two
  /// operands overlap in a typical call.
  TypicalRuns(const llvm::Function &F, const Scenario &Call);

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
