// Finds a product among the choices that were measured for a machine.

#pragma once

#include "lowering/schedule/Machine.h"

namespace matlens {

/// The entry that stands for a product, without a tile. It names no line, so
/// that it outlives edits which leave the product as it is.
TunedProduct tuningKey(const Graph &G, NodeId Product, const Machine &Cpu);

/// Null if there is no entry, or if the options overrule it.
const TunedProduct *tunedFor(const Graph &G, NodeId Product,
                             const Options &Opts, const Machine &Cpu);

/// The tile that the options ask for: for all products, else for this one.
std::optional<TileSize> givenTile(const Graph &G, NodeId Product,
                                  const Options &Opts, const Machine &Cpu);

/// "8x4x2", or "vector".
std::string spellChoice(const TunedProduct &Entry);

} // namespace matlens
