// The search for the fastest tiles of a function's products.

#pragma once

#include "analyzer/report/Estimate.h"
#include "lowering/Lower.h"

namespace matlens {

/// A product, and what is worth trying on it.
struct TileChoices {
  /// Without a tile.
  TunedProduct Entry;
  std::vector<TileSize> Tiles;
  std::vector<unsigned> Depths;
};

/// Those products of \p F that run in vector registers.
std::vector<TileChoices> findTileChoices(const PlannedFunction &Planned);

/// Gives the function's time under each tuning; 0 where it did not run.
using TimeTunings =
    llvm::function_ref<std::vector<double>(llvm::ArrayRef<Tuning>)>;

/// Takes one product after the other: first the shape of its tile, then the
/// depth.
std::vector<report::Tuned> searchTiles(llvm::ArrayRef<TileChoices> Products,
                                       TimeTunings Time);

} // namespace matlens
