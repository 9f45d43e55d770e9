// How a loop's counters move, and when they end it. Scalar evolution would
// answer in time that grows with the code before each loop; with every bound at
// hand as a number, two probes and a division do.

#pragma once

#include "analyzer/count/ControlValues.h"

#include <optional>

namespace llvm {
class ICmpInst;
class Loop;
class PHINode;
} // namespace llvm

namespace matlens {

class LoopControl {
public:
  LoopControl(const llvm::Loop &L, const ControlValues &Values);

  /// The header's phis that steer anything.
  llvm::SmallVector<llvm::PHINode *, 2> Counters;
  /// Each counter grows by a fixed step, so any iteration can be entered.
  bool Linear = true;
  /// No branch but a linear exit test depends on the counters.
  bool Uniform = true;

  /// The parameters and loaded values that the exit tests count up to, or down
  /// from.
  llvm::SmallVector<llvm::Value *> bounds() const;

  /// One run of the loop.
  struct Course {
    llvm::SmallVector<Known, 2> Starts, Steps;
    /// How often the header runs, unless another exit comes first.
    std::optional<uint64_t> Trips;
  };
  /// Starts from the counters' current values. \p Blocks are the loop's own, in
  /// an order in which they can run.
  Course survey(ControlValues &Values,
                llvm::ArrayRef<const llvm::BasicBlock *> Blocks) const;
  void enter(ControlValues &Values, const Course &C, uint64_t Iteration) const;

private:
  struct ExitTest {
    llvm::ICmpInst *Compare;
    bool ExitsWhen;
  };
  bool isLinear(const llvm::Value *V, unsigned Depth = 0) const;
  bool hasFixedStep(const llvm::PHINode &Counter) const;
  void examineBranch(const llvm::Instruction &Terminator);

  const llvm::Loop &L;
  /// What depends on a counter.
  llvm::DenseSet<const llvm::Value *> Varying;
  llvm::SmallVector<ExitTest, 1> Exits;
};

} // namespace matlens
