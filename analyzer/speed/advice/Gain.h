// Whether a change is worth making, and what it brings.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens {

/// Whether anything that a call executes or may execute is counted differently.
bool differInCounts(const report::Lowering &A, const report::Lowering &B);

bool pays(const report::Lowering &Before, const report::Lowering &After);

/// "63 → 21 compute ops, 19 → 7 shuffles; about 41 → 12 cycles".
std::string spellGain(const report::Lowering &Before,
                      const report::Lowering &After);

} // namespace matlens
