// Moves the code of raised nests into functions of its own. A nest of run-time
// size then leaves its caller's frame and registers to the original loops,
// which small sizes take. And nests with the same code share one copy of it.

#pragma once

#include "lowering/graph/Graph.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace matlens {

/// Marks where the code of each nest will start and end. Comes before emission.
void markKernels(const Graph &G, bool HasSmallSizesApart);

/// Comes after the engine has lowered all functions of \p M. Returns whether
/// it has changed any.
bool outlineKernels(llvm::Module &M);

bool isOutlinedKernel(const llvm::Function &F);

} // namespace matlens
