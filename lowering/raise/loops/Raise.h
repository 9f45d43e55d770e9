// The super-vectorizer: turns plain loop nests into nodes of the graph.

#pragma once

#include "lowering/graph/Graph.h"

#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace matlens {

namespace loops {
struct PendingNests;
} // namespace loops

/// The nests that have nodes in a graph. Until they get their guards, the
/// function is as it was, and the nodes have symbols for their inputs.
class RaisedLoops {
public:
  RaisedLoops();
  RaisedLoops(RaisedLoops &&) noexcept;
  RaisedLoops &operator=(RaisedLoops &&) noexcept;
  ~RaisedLoops();

  /// Tries each nest from its outermost loop inwards, and adds the nodes of
  /// those that it can read to \p G. The analyses of \p F must stay valid until
  /// addGuards().
  RaisedLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
              const Options &Opts, Graph &G, std::vector<Decision> &Decisions);

  /// Puts each nest behind its conditions, as their fallback, and fills in
  /// Graph::Nests. A second call does nothing.
  void addGuards(Graph &G);

private:
  std::unique_ptr<loops::PendingNests> Nests;
};

/// Whether any loop walks an array of scalars.
bool hasLoopNests(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Gives those loops one way in and one way round. Those that LLVM has not
/// rotated, as under -Oz, often lack that.
void simplifyNests(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Stops a pipeline from unrolling, ahead of the engine, the short loops of a
/// nest that will be raised. For the point LateLoopOptimizations. \p HasKept,
/// if given, is set when that happens.
void keepNestsRolled(llvm::LoopPassManager &Passes, bool *HasKept);
/// Undoes that.
void releaseNests(llvm::Function &F);

} // namespace matlens
