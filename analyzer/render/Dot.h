// The expression graphs for Graphviz, with a box around each region.

#pragma once

#include "analyzer/report/gate/Diff.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

void printDot(const report::Report &R, llvm::raw_ostream &OS);
/// Those functions of \p New that changed.
void printDot(const report::Diff &D, const report::Report &New,
              llvm::raw_ostream &OS);

} // namespace matlens
