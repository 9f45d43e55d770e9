// Turns a graph, a plan and their decisions into the parts of a report that
// need the original IR. Counts come later, from the emitted code.

#pragma once

#include "analyzer/count/UserCode.h"
#include "analyzer/report/Report.h"
#include "lowering/graph/SourceInfo.h"
#include "lowering/schedule/Plan.h"

namespace matlens {

/// The nodes, and the subprograms that they were inlined from. A library's
/// are folded, if \p Whose tells them.
void describeGraph(const llvm::Function &F, const Graph &G,
                   const SourceInfo &Source, const UserCode *Whose,
                   report::Lowering &Out);

/// The plan covers the first nodes of \p G.
void describePlan(const Graph &G, const Plan &P,
                  llvm::ArrayRef<Decision> Decisions, report::Lowering &Out);

report::Location locationOf(const llvm::Instruction &I);
report::Location locationOf(const llvm::Function &F);

} // namespace matlens
