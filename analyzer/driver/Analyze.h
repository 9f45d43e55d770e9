// From one input to its report.

#pragma once

#include "analyzer/driver/Request.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// A saved report is read as it is.
llvm::Expected<report::Report> analyze(const std::string &Path,
                                       const Request &Asked);

} // namespace matlens
