// Matrix data that the engine does not rewrite, but that a count includes.

#pragma once

#include "lowering/graph/SourceInfo.h"
#include "lowering/schedule/Machine.h"

namespace matlens {

/// Adds the values that only debug info types as matrices, code written for a
/// matrix unit, and the block copies of matrices. Tags their instructions, and
/// the scalars that go straight into or come straight out of any matrix.
void addSurroundings(llvm::Function &F, Graph &G, const SourceInfo &Source,
                     const Machine &Cpu);

/// Tags the instructions of the nodes from \p First on, as they stand.
void tagOriginals(const Graph &G, NodeId First);

} // namespace matlens
