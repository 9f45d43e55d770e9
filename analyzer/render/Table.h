// Aligned, optionally coloured text for a terminal.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

using Row = std::vector<std::string>;

struct Table {
  /// The first is the heading.
  std::vector<Row> Rows;
  /// These come first and are set flush left; the others hold numbers.
  unsigned TextColumns = 1;
};

/// 1234567 as "1,234,567".
std::string withSeparators(uint64_t Number);

/// Valid UTF-8 without control characters, which a user's names must not bring
/// to a terminal or into a document.
std::string printable(std::string_view Text);

/// At most \p Bytes of the text, in whole characters, and "..." for the rest.
std::string clipped(std::string_view Text, size_t Bytes);

void printTable(llvm::raw_ostream &OS, const Table &T, unsigned Indent);

} // namespace matlens
