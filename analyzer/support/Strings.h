// Numbers and names as text, for every view.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace matlens {

/// 1234567 as "1,234,567".
std::string withSeparators(uint64_t Number);
/// With \p Decimals digits after the point, in any locale.
std::string fixedPoint(double Number, int Decimals);
/// 0.125 as "12.5%".
std::string asPercent(double Share, int Decimals);
/// 0.00012 as "1.2E-04".
std::string withExponent(double Number);
/// "1 file", "2 files".
std::string counted(uint64_t Count, const std::string &Noun);
std::string joined(const std::vector<std::string> &Parts,
                   std::string_view Between = ", ");

/// Valid UTF-8 without control characters, which a user's names must not bring
/// to a terminal or into a document.
std::string printable(std::string_view Text);

/// At most \p Bytes of the text, in whole characters, and "..." for the rest.
std::string clipped(std::string_view Text, size_t Bytes);

} // namespace matlens
