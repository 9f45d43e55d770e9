// Loads, stores, transposes and elementwise operations, one tile at a time.

#include "lowering/emit/Tiled.h"
#include "lowering/kernels/TileWork.h"
#include "lowering/kernels/Tiles.h"

namespace matlens {

bool Map::propose(const Setting &S, Region &R) {
  if (R.Reducer)
    return false;
  R.Kernel = Map();
  tileIfLarge(S, R);
  return true;
}

Cost Map::price(const Graph &G, const Plan &P, const Region &R) {
  Cost All;
  forEachWindow(
      R.Space, R.Tile, {1, 1}, [&](Shape Window, const Repeats &Times) {
        addToWindow(All, R, Times,
                    TileWork(G, P, R, Role::Result, R.Lanes).result(Window));
      });
  return All;
}

void Map::emit(Emitter &E, const Region &R) { emitTiles(E, R); }

} // namespace matlens
