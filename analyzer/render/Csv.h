// Comma-separated values as in RFC 4180, with plain numbers.

#pragma once

#include "analyzer/report/gate/Diff.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

/// One row for each function and target.
void printCsv(const report::Report &R, llvm::raw_ostream &OS);
void printCsv(const report::Diff &D, llvm::raw_ostream &OS);

void printCsvRow(std::span<const std::string> Cells, llvm::raw_ostream &OS);

} // namespace matlens
