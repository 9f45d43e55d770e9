// What a caller may ask of the engine.

#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>

namespace matlens {

enum class Target { Auto, Vector, Tiles };

/// How the flat vector of a matrix lists its elements.
enum class Layout { ColumnMajor, RowMajor };

/// M x N elements of a result at a time, with K products per loop iteration.
struct TileSize {
  unsigned M = 0, N = 0, K = 0;
};

struct Options {
  Target Goal = Target::Auto;
  Layout Order = Layout::ColumnMajor;
  /// Overrides the blocking of `tiles`.
  std::optional<TileSize> Tile;
  /// Overrides the CPU's register width when not 0.
  unsigned VectorBits = 0;
  /// As if every matrix operation carried the fast-math flag.
  bool Contract = false;
  bool Reassoc = false;
  /// A value that is read under two shapes is an error.
  bool VerifyShapes = false;
};

template <typename T> struct Spelling {
  std::string_view Name;
  T Value;
};

inline constexpr std::array TargetNames = {
    Spelling<Target>{"auto", Target::Auto},
    Spelling<Target>{"vector", Target::Vector},
    Spelling<Target>{"tiles", Target::Tiles}};

inline constexpr std::array LayoutNames = {
    Spelling<Layout>{"column-major", Layout::ColumnMajor},
    Spelling<Layout>{"row-major", Layout::RowMajor}};

constexpr std::string_view nameOf(Target T) {
  return TargetNames[static_cast<size_t>(T)].Name;
}

constexpr std::string_view nameOf(Layout L) {
  return LayoutNames[static_cast<size_t>(L)].Name;
}

template <typename T, size_t N>
constexpr std::optional<T> lookUp(const std::array<Spelling<T>, N> &Names,
                                  std::string_view Name) {
  for (const Spelling<T> &S : Names)
    if (S.Name == Name)
      return S.Value;
  return std::nullopt;
}

/// A tile's multiplies are all written out, so its volume is limited.
inline constexpr unsigned MaxTileVolume = 1 << 16;

/// Reads "MxNxK" or "tiles=MxNxK".
std::optional<TileSize> parseTileSize(std::string_view Text);

/// A power of two from 32 to 4096.
constexpr bool isValidVectorBits(unsigned Bits) {
  return std::has_single_bit(Bits) && Bits >= 32 && Bits <= 4096;
}

} // namespace matlens
