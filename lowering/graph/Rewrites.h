// Rewrites of the graph. None changes a value, beyond what the flags allow.

#pragma once

#include "lowering/graph/Graph.h"

namespace matlens {

/// Gives each chain of products its cheapest brackets, where all of them may be
/// reordered.
void reorderChains(Graph &G, unsigned VectorBits,
                   std::vector<Decision> &Decisions);

/// Sinks, lifts and cancels transposes where that leaves fewer shuffles with
/// registers of \p VectorBits.
void moveTransposes(Graph &G, unsigned VectorBits,
                    std::vector<Decision> &Decisions);

/// Joins an elementwise multiply and its only add where both allow `contract`.
void contractMultiplyAdds(Graph &G);

} // namespace matlens
