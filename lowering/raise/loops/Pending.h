// The nests that have nodes in a graph, but no guard in the function yet.

#pragma once

#include "lowering/raise/loops/Steps.h"
#include "lowering/raise/loops/Symbols.h"

namespace matlens::loops {

struct PendingNest {
  Nest Read;
  Symbols Inputs;
};

/// Holds on to analyses of the function, which must stay valid.
struct PendingNests {
  Facts Of;
  /// In program order.
  std::deque<PendingNest> All;
};

/// Whether \p New needs a value from the loops of an earlier nest, which that
/// nest's raised side will not have.
bool needsLostValue(const PendingNest &New, const PendingNests &Earlier);

/// Gives each nest its guard, and each node of \p G real values for its
/// inputs.
void addGuards(PendingNests &Nests, Graph &G);

} // namespace matlens::loops
