// What a plan will execute, before any of it is emitted.

#pragma once

#include "lowering/schedule/Plan.h"
#include "lowering/schedule/Work.h"

namespace matlens {

/// With the region's copies and checks.
Work workOf(const Graph &G, const Plan &P, const Region &R);

/// The cycles of each region, with its spills too.
std::vector<double> estimateCycles(const Graph &G, const Plan &P);

} // namespace matlens
