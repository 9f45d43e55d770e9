// Aligned, optionally coloured text for a terminal.

#pragma once

#include "analyzer/report/Strings.h"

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

void printTable(llvm::raw_ostream &OS, const Table &T, unsigned Indent);

} // namespace matlens
