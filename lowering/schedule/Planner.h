// Chooses a target for each expression and makes the plan.

#pragma once

#include "lowering/schedule/MemorySafety.h"
#include "lowering/schedule/Plan.h"

namespace matlens {

/// Offers each product to the unit that the options name or allow, and records
/// why it is refused. \p Cpu gains the unit if that is assumed.
UnitChoices chooseUnits(const Graph &G, const Options &Opts, Machine &Cpu,
                        std::vector<Decision> &Decisions,
                        std::vector<Decision> &Refusals);

Plan makePlan(const Graph &G, const Options &Opts, const Machine &Cpu,
              const MemorySafety &Memory, UnitChoices Units,
              std::vector<Decision> &Decisions);

/// A nest whose temporaries would take too much of the stack has to do without.
/// Returns whether there was one, so that \p G needs a new plan.
bool fuseNestsThatOutgrowStack(Graph &G, const Plan &P);

} // namespace matlens
