// LLVM's own pass does not say which products it fuses, and a lost fusion may
// even lower its counts. The gate needs to know, so this reads it off the
// nodes.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens {

/// Adds one decision for each product of a `stock` lowering.
void explainStockFusion(report::Lowering &L);

} // namespace matlens
