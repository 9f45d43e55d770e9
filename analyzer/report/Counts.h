// What one call executes on matrix data; docs/counts.md has the rules.

#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace matlens::report {

/// Counts stick at this value instead of wrapping.
inline constexpr uint64_t MaxCount = std::numeric_limits<uint64_t>::max();

constexpr uint64_t addCounts(uint64_t A, uint64_t B) {
  return A > MaxCount - B ? MaxCount : A + B;
}

constexpr uint64_t multiplyCounts(uint64_t A, uint64_t B) {
  return B != 0 && A > MaxCount / B ? MaxCount : A * B;
}

struct Counts {
  uint64_t Loads = 0;
  uint64_t Stores = 0;
  uint64_t Compute = 0;
  uint64_t Shuffles = 0;
  uint64_t BytesLoaded = 0;
  uint64_t BytesStored = 0;
  uint64_t Macs = 0;

  constexpr Counts &operator+=(const Counts &Other);
  constexpr Counts operator*(uint64_t Times) const;
  constexpr bool operator==(const Counts &) const = default;

  constexpr uint64_t operations() const {
    return addCounts(addCounts(Loads, Stores), addCounts(Compute, Shuffles));
  }
};

struct Metric {
  const char *Name;
  uint64_t Counts::*Field;
};

/// Every field of Counts, under its name in the JSON.
inline constexpr std::array Metrics = {
    Metric{"loads", &Counts::Loads},
    Metric{"stores", &Counts::Stores},
    Metric{"compute", &Counts::Compute},
    Metric{"shuffles", &Counts::Shuffles},
    Metric{"bytes_loaded", &Counts::BytesLoaded},
    Metric{"bytes_stored", &Counts::BytesStored},
    Metric{"macs", &Counts::Macs}};

constexpr Counts &Counts::operator+=(const Counts &Other) {
  for (const Metric &M : Metrics)
    this->*M.Field = addCounts(this->*M.Field, Other.*M.Field);
  return *this;
}

constexpr Counts Counts::operator*(uint64_t Times) const {
  Counts Product;
  for (const Metric &M : Metrics)
    Product.*M.Field = multiplyCounts(this->*M.Field, Times);
  return Product;
}

} // namespace matlens::report
