// Loads, stores, transposes and elementwise operations, one tile at a time. A
// tile does all the work, so this kind adds none to what any region has.

#include "lowering/emit/Tiled.h"
#include "lowering/kernels/Tiles.h"

namespace matlens {

bool Map::propose(const Setting &S, Region &R) {
  if (R.Reducer)
    return false;
  R.Kernel = Map();
  tileIfLarge(S, R);
  return true;
}

void Map::emit(Emitter &E, const Region &R) { emitTiles(E, R); }

} // namespace matlens
