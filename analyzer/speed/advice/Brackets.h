// Rewrites a chain of products in the IR, as a user would in the source.

#pragma once

#include "lowering/graph/Chains.h"

namespace matlens {

/// Changes the function that \p G was built from.
void bracket(const Graph &G, const Chain &C);

} // namespace matlens
