// Numbers as users write them in options.

#pragma once

#include <charconv>
#include <string_view>

namespace matlens {

/// False unless all of \p Text is one number that fits.
template <typename T> bool parseNumber(std::string_view Text, T &Into) {
  auto [End, Problem] = std::from_chars(Text.begin(), Text.end(), Into);
  return Problem == std::errc() && End == Text.end();
}

} // namespace matlens
