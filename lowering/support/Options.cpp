#include "lowering/support/Options.h"

#include "llvm/ADT/StringRef.h"

namespace matlens {

std::optional<TileSize> Options::tileFor(Target T) const {
  auto Given = Tiles.find(T);
  if (Given == Tiles.end() && (T == Goal || T == Target::Tiles))
    Given = Tiles.find(Target::Auto);
  return Given == Tiles.end() ? std::nullopt : std::optional(Given->second);
}

bool parseTile(std::string_view Text, Options &Opts) {
  llvm::StringRef Rest = Text;
  std::optional<Target> For = Target::Auto;
  if (auto [Name, Size] = Rest.split('='); !Size.empty()) {
    For = lookUp(TargetNames, Name);
    Rest = Size;
    if (!For || *For < Target::Tiles)
      return false;
  }
  uint16_t M = 0, N = 0, K = 0;
  if (Rest.consumeInteger(10, M) || !Rest.consume_front("x") ||
      Rest.consumeInteger(10, N) || !Rest.consume_front("x") ||
      Rest.getAsInteger(10, K))
    return false;
  uint64_t Volume = uint64_t{M} * N * K;
  if (Volume == 0 || Volume > MaxTileVolume)
    return false;
  Opts.Tiles[*For] = {M, N, K};
  return true;
}

} // namespace matlens
