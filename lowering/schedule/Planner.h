// Chooses a target for each expression and makes the plan.

#pragma once

#include "lowering/schedule/MemorySafety.h"
#include "lowering/schedule/Plan.h"

namespace matlens {

/// Offers each product to the unit that the options name or allow, and records
/// what it says.
UnitChoices chooseUnits(const Graph &G, const Options &Opts, const Machine &Cpu,
                        std::vector<Decision> &Decisions);

Plan makePlan(const Graph &G, const Options &Opts, const Machine &Cpu,
              const MemorySafety &Memory, UnitChoices Units,
              std::vector<Decision> &Decisions);

/// A nest whose temporaries would take too much of the stack has to do without.
/// Returns whether there was one, so that \p G needs a new plan.
bool fuseNestsThatOutgrowStack(Graph &G, const Plan &P);

} // namespace matlens
