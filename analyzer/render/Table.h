// Aligned, optionally coloured text for a terminal.

#pragma once

#include <string>
#include <vector>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

using Row = std::vector<std::string>;

/// 1234567 as "1,234,567".
std::string withSeparators(uint64_t Number);

/// Control characters in a user's names must not reach the terminal.
std::string printable(std::string_view Text);

/// The first \p TextColumns columns are set flush left, the others flush right.
/// The first row is the heading.
void printTable(llvm::raw_ostream &OS,
                const std::vector<Row> &Rows,
                unsigned Indent, unsigned TextColumns = 1);

} // namespace matlens
