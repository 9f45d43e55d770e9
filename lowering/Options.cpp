#include "lowering/Options.h"

#include "llvm/ADT/StringRef.h"

namespace matlens {

std::optional<TileSize> parseTileSize(std::string_view Text) {
  llvm::StringRef Rest = Text;
  Rest.consume_front("tiles=");
  uint16_t M = 0, N = 0, K = 0;
  if (Rest.consumeInteger(10, M) || !Rest.consume_front("x") ||
      Rest.consumeInteger(10, N) || !Rest.consume_front("x") ||
      Rest.getAsInteger(10, K))
    return std::nullopt;
  uint64_t Volume = uint64_t{M} * N * K;
  if (Volume == 0 || Volume > MaxTileVolume)
    return std::nullopt;
  return TileSize{M, N, K};
}

} // namespace matlens
