// Chooses a target for each expression and makes the plan.

#pragma once

#include "lowering/plan/MemorySafety.h"
#include "lowering/plan/Plan.h"

namespace matlens {

/// Offers each product to the unit that the options name or allow, and records
/// what it says.
UnitChoices chooseUnits(const Graph &G, const Options &Opts, const Machine &Cpu,
                        std::vector<Decision> &Decisions);

Plan makePlan(const Graph &G, const Options &Opts, const Machine &Cpu,
              const MemorySafety &Memory, UnitChoices Units,
              std::vector<Decision> &Decisions);

} // namespace matlens
