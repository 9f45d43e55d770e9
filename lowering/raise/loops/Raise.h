// The super-vectorizer: turns plain loop nests into nodes of the graph.

#pragma once

#include "lowering/graph/Graph.h"

#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace matlens {

/// Whether any loop walks an array of scalars.
bool hasLoopNests(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Tries each nest from its outermost loop inwards. A raised one stays in \p F,
/// behind the branches of its RaisedNest.
Graph raiseLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                 const Options &Opts, std::vector<Decision> &Decisions);

/// Stops a pipeline from unrolling, ahead of the engine, the short loops of a
/// nest that will be raised. For the point LateLoopOptimizations. \p HasKept,
/// if given, is set when that happens.
void keepNestsRolled(llvm::LoopPassManager &Passes, bool *HasKept);
/// Undoes that.
void releaseNests(llvm::Function &F);

} // namespace matlens
