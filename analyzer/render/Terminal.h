// A table as aligned text.

#pragma once

#include "analyzer/report/tables/Table.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

void printTable(llvm::raw_ostream &OS, const Table &T, unsigned Indent);

} // namespace matlens
