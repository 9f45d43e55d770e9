// Loops that follow one another are read as one nest where one hands an array
// to the next:
//
//   for i, j, k   t[i][j] += A[i][k] * B[k][j]      t is a temporary
//   for i, j      y[i] += t[i][j] * x[j]
//   for i         y[i] = max(y[i], 0)               y is overwritten
//
// They then share one guard, and one failed test sends all of them to the
// fallback. So only tests of their sizes may stand between them, never one of
// an option.

#pragma once

#include "lowering/raise/loops/Nest.h"

namespace llvm {
class DominatorTree;
class LoopInfo;
class ScalarEvolution;
} // namespace llvm

namespace matlens::loops {

/// The loop alone.
Sequence sequenceOf(llvm::Loop &L);

/// The sequences that start with \p First, and whose last loop reads what an
/// earlier one writes, or a fill. The longest comes first.
std::vector<Sequence> findSequences(llvm::Loop &First,
                                    llvm::ScalarEvolution &SE,
                                    const llvm::LoopInfo &Loops,
                                    const llvm::DominatorTree &Dominators);

/// Whether \p Condition looks at nothing but the sizes of the loops.
bool testsOnlySizes(llvm::Value *Condition, const Sequence &Code,
                    llvm::ScalarEvolution &SE);

/// Checks that an array is handed on across each gap between the loops.
llvm::Error checkHandOvers(const Nest &N, llvm::ScalarEvolution &SE);

} // namespace matlens::loops
