// Chooses a target for each expression and makes the plan.

#pragma once

#include "lowering/plan/MemorySafety.h"
#include "lowering/plan/Plan.h"

namespace matlens {

Plan makePlan(const Graph &G, const Options &Opts, const Machine &Cpu,
              const MemorySafety &Memory, std::vector<Decision> &Decisions);

} // namespace matlens
