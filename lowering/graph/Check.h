// The rules that every graph keeps, from the front ends to the emitters.

#pragma once

#include "lowering/graph/Graph.h"

namespace matlens {

/// The first rule that is broken, in words.
std::optional<std::string> findBrokenRule(const Graph &G);

} // namespace matlens
