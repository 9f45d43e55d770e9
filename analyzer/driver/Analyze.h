// From one file of code to its report.

#pragma once

#include "analyzer/driver/Request.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// Source, IR or bitcode. It may crash on a user's file, so it belongs in a
/// child. File names are left as the compiler gave them.
llvm::Expected<report::Report> analyze(const llvm::MemoryBuffer &File,
                                       Request Asked);

} // namespace matlens
