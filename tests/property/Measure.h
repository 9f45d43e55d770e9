// Counts by running. This follows docs/counts.md and shares no code with the
// counter, which works the same figures out without running anything.

#pragma once

#include "tests/property/Program.h"
#include "tests/property/Rules.h"

namespace matlens::property {

/// What one call of the lowered function executes, on buffers that lie apart
/// and with P's parameters. A kernel runs on Lanes lanes. Spoils the module.
llvm::Expected<Measurement> measure(llvm::Function &F, const Program &P,
                                    unsigned Lanes = 0);

/// The multiply-adds of the products that one call of the original executes. A
/// lowering must do those whose results are needed, and may drop the others.
struct NeededMacs {
  uint64_t Least, Most;
};
llvm::Expected<NeededMacs> measureMacs(const Program &P);

} // namespace matlens::property
