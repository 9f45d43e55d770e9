// The steps that raise a nest, in the order in which they run. Those that
// return an error refuse the nest with it, and change no IR.

#pragma once

#include "lowering/graph/Graph.h"
#include "lowering/raise/loops/Indices.h"

namespace llvm {
class AAResults;
class DominatorTree;
} // namespace llvm

namespace matlens::loops {

/// Whether the loop walks an array, and all of its code is scalar.
bool isNest(const llvm::Loop &L);

/// Follows the one path on which every loop is entered. Gives the nest its
/// axes, and returns the path's instructions.
llvm::Expected<std::vector<llvm::Instruction *>> tracePath(Indices &Known);

/// One statement for each store, and for each value that outlives the nest.
llvm::Error readStatements(Indices &Known,
                           llvm::ArrayRef<llvm::Instruction *> Path);

/// Checks that nothing which a test guards could raise a floating-point
/// exception where the test fails.
llvm::Error checkExceptions(const Nest &N);

/// Gives each statement its rows and columns, and checks that its folds fit
/// them.
llvm::Error shapeStatements(Indices &Known);

/// Checks that each statement may run whole before the next begins, in any
/// order of its elements.
llvm::Error checkDependences(Indices &Known, llvm::AAResults &AA);

/// Leaves at most one fold in each statement, and joins statements that hand a
/// matrix on in memory.
llvm::Error arrangeStatements(Indices &Known);

/// All of the above.
llvm::Expected<Nest> readNest(llvm::Loop &Root, llvm::ScalarEvolution &SE,
                              const llvm::LoopInfo &Loops, llvm::AAResults &AA);

/// Whether the new code should beat what LLVM's own vectorizer makes of the
/// nest.
bool isWorthRaising(const Nest &N);

/// Puts the nest behind its conditions, as their fallback, and adds the nodes
/// of its statements to \p G.
void buildNodes(Nest &N, llvm::ScalarEvolution &SE, llvm::LoopInfo &Loops,
                llvm::DominatorTree &Dominators, const Options &Opts, Graph &G);

/// A fold that sums products of a left and a right matrix.
struct Contraction {
  const Term *Left, *Right;
  /// Is the fold's step too, if it adds as well.
  const Term *Multiply;
  bool Subtracts;
};
std::optional<Contraction> matchProduct(const Term &Fold, const Statement &In);

} // namespace matlens::loops
