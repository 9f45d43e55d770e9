// Puts a plan into words that a user can act on.

#pragma once

#include "lowering/schedule/Plan.h"

namespace matlens {

class SourceInfo;

void explainPlan(const Graph &G, const Plan &P, const SourceInfo &Source,
                 std::vector<Decision> &Decisions);

/// By node: a transpose that no product absorbs, and that moves elements.
std::vector<bool> findExposedTransposes(const Graph &G, const Plan &P);

} // namespace matlens
