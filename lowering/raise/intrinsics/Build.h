// Turns the matrix values of a function into a graph.

#pragma once

#include "lowering/raise/intrinsics/Shapes.h"

#include "llvm/Support/Error.h"

namespace matlens {

/// Fails only under Options::VerifyShapes.
llvm::Expected<Graph> buildGraph(llvm::Function &F, const ShapeMap &Shapes,
                                 const Options &Opts);

} // namespace matlens
