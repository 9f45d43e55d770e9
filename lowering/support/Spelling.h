// The names under which users and files know the values of an enumeration.

#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace matlens {

template <typename T> struct Spelling {
  std::string_view Name;
  T Value;
};

template <typename T, size_t N>
constexpr std::optional<T> lookUp(const std::array<Spelling<T>, N> &Names,
                                  std::string_view Name) {
  for (const Spelling<T> &S : Names)
    if (S.Name == Name)
      return S.Value;
  return std::nullopt;
}

} // namespace matlens
