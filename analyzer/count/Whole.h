// Counts `whole`: all the data work of one call, whether or not the engine
// understands it.

#pragma once

#include "analyzer/count/BlockRuns.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// \p F and its callees are as the optimizer leaves them, or \p F is a kernel
/// for so many lanes. \p Out has its vector width already. Gives the outlines
/// of the user's functions that do the work.
std::vector<report::Outline> countWhole(const llvm::Function &F,
                                        const CountedCall &Call,
                                        report::Lowering &Out,
                                        unsigned Subgroup = 0);

} // namespace matlens
