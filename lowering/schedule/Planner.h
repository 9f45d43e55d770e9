// Chooses a target for each expression and makes the plan.

#pragma once

#include "lowering/schedule/MemorySafety.h"
#include "lowering/schedule/Plan.h"

namespace matlens {

/// Offers each product to the unit that the options name or allow, and records
/// why it is refused. \p Cpu gains the unit if that is assumed.
UnitChoices chooseUnits(const Graph &G, const Options &Opts, Machine &Cpu,
                        const MemorySafety &Memory,
                        std::vector<Decision> &Decisions,
                        std::vector<Decision> &Refusals);

/// By product: the cycles of its region in tiles, or on its unit if it is among
/// \p Units.
std::map<NodeId, double> priceProducts(const Graph &G, const Options &Opts,
                                       const Machine &Cpu,
                                       const MemorySafety &Memory,
                                       UnitChoices Units);

Plan makePlan(const Graph &G, const Options &Opts, const Machine &Cpu,
              const MemorySafety &Memory, UnitChoices Units,
              std::vector<Decision> &Decisions);

/// A nest whose temporaries would take too much of the stack has to do without.
/// Returns whether there was one, so that \p G needs a new plan.
bool fuseNestsThatOutgrowStack(Graph &G, const Plan &P);

} // namespace matlens
