// Tells the verifier and the timer which code belongs to which region of a
// report.

#pragma once

#include "analyzer/report/Report.h"

namespace llvm {
class Function;
} // namespace llvm

namespace matlens {

enum class Fallbacks { AreNoPart, AreTheRegion };

/// \p F has the tags of the lowering that \p L describes.
void markRegions(llvm::Function &F, const report::Lowering &L, Fallbacks Loops);

/// For a function that LLVM's own pass is about to lower.
void markMatrixBlocks(llvm::Function &F);

} // namespace matlens
