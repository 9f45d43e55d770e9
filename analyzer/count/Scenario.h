// The call that a function's figures are for: what `--set` gives, and what is
// assumed about the other inputs. It is chosen once, on the source's own loops,
// and the code of every target is then walked under it.

#pragma once

#include "analyzer/count/UserCode.h"
#include "analyzer/count/walk/Walker.h"

namespace matlens {

struct Scenario {
  walk::Choices Inputs;
  std::vector<report::Assumption> Assumed;
  /// The names that `--set` could give a value to, or has.
  std::vector<std::string> Names;
  const UserCode *Whose = nullptr;
  /// The sizes that a profile has given.
  GivenSizes Profiled;
};

/// \p F is as the source has it: simplified, but not yet lowered or vectorized.
Scenario chooseScenario(const llvm::Function &F, CodeBase &Code,
                        const GivenSizes &Given = {},
                        const UserCode *Whose = nullptr);

/// A call of some version of the function, within a budget of steps. \p Walks
/// of its like share that budget.
walk::Trace traceCall(const llvm::Function &F, CodeBase &Code,
                      const Scenario &Call, walk::Viewpoint From = {},
                      unsigned Walks = 1);

/// Adds the scenario's assumptions, and what the trace has beyond them.
void addAssumptions(const Scenario &Call, const walk::Trace &Found,
                    std::vector<report::Assumption> &To);

} // namespace matlens
