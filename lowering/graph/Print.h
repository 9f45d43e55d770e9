// A graph as text, one node a line, with shapes as the engine holds them.

#pragma once

#include "lowering/graph/Graph.h"

namespace llvm {
class Function;
class raw_ostream;
} // namespace llvm

namespace matlens {

void printGraph(const Graph &G, const llvm::Function &F, llvm::raw_ostream &OS);

} // namespace matlens
