// Carries out a plan: emits each region, then removes the original code.

#pragma once

#include "lowering/schedule/Plan.h"

namespace matlens {

void emitPlan(llvm::Function &F, const Graph &G, const Plan &P);

} // namespace matlens
