#include "lowering/support/Options.h"

#include "lowering/support/Numbers.h"

namespace matlens {

std::optional<TileSize> Options::tileFor(Target T) const {
  auto Given = Tiles.find(T);
  if (Given == Tiles.end() && (T == Goal || T == Target::Tiles))
    Given = Tiles.find(Target::Auto);
  return Given == Tiles.end() ? std::nullopt : std::optional(Given->second);
}

bool parseTile(std::string_view Text, Options &Opts) {
  std::optional<Target> For = Target::Auto;
  if (size_t Equals = Text.find('='); Equals != Text.npos) {
    For = lookUp(TargetNames, Text.substr(0, Equals));
    Text.remove_prefix(Equals + 1);
    if (!For || *For < Target::Tiles)
      return false;
  }
  size_t First = Text.find('x'), Last = Text.rfind('x');
  uint16_t M = 0, N = 0, K = 0;
  if (First == Last || !parseNumber(Text.substr(0, First), M) ||
      !parseNumber(Text.substr(First + 1, Last - First - 1), N) ||
      !parseNumber(Text.substr(Last + 1), K))
    return false;
  uint64_t Volume = uint64_t{M} * N * K;
  if (Volume == 0 || Volume > MaxTileVolume)
    return false;
  Opts.Tiles[*For] = {M, N, K};
  return true;
}

} // namespace matlens
