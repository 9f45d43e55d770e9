// Turns a graph, a plan and their decisions into the parts of a report that
// need the original IR. Counts come later, from the emitted code.

#pragma once

#include "analyzer/report/Report.h"
#include "lowering/graph/SourceInfo.h"
#include "lowering/schedule/Plan.h"

namespace matlens {

/// The nodes, and the subprograms that they were inlined from.
void describeGraph(const llvm::Function &F, const Graph &G,
                   const SourceInfo &Source, report::Lowering &Out);

/// The plan covers the first nodes of \p G.
void describePlan(const Graph &G, const Plan &P,
                  llvm::ArrayRef<Decision> Decisions, report::Lowering &Out);

report::Location locationOf(const llvm::Instruction &I);
report::Location locationOf(const llvm::Function &F);

} // namespace matlens
