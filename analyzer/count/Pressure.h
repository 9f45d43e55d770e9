// How many vector registers a function's matrix data needs at once.

#pragma once

#include "lowering/schedule/Machine.h"

namespace matlens {

/// In the order in which the instructions stand, before any scheduling.
unsigned peakRegisters(const llvm::Function &F, const Machine &Cpu);

} // namespace matlens
