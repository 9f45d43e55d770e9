// From the records of the matrix pass, ours or LLVM's, back to a report.

#pragma once

#include "analyzer/report/Report.h"

#include "llvm/Support/MemoryBuffer.h"

namespace matlens {

/// A damaged file is named on standard error and in `Failed`, and the report
/// has what could be read. File names stay as the compiler wrote them.
report::Report rebuildReport(const llvm::MemoryBuffer &File);

} // namespace matlens
