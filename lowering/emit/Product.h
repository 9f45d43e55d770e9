// The kernels that compute one window of a product or a fold in vector
// registers. The tile around them gives the values that their sums start from.

#pragma once

#include "lowering/emit/Tile.h"

namespace matlens {

RegisterMatrix emitProduct(Emitter &E, const Region &R, const Window &W,
                           Tile &Around);

/// For a region with Dot.
RegisterMatrix emitAcrossLanes(Emitter &E, const Region &R, const Window &W,
                               Tile &Around);

} // namespace matlens
