// A graph as text, one node a line, with shapes as the engine holds them.

#pragma once

#include "lowering/graph/Graph.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

class SourceInfo;

/// Without \p Source, arrays go by their numbers.
void printGraph(const Graph &G, const SourceInfo *Source,
                llvm::raw_ostream &OS);

} // namespace matlens
