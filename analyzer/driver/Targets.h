// Lowers a module for each target that was asked for.

#pragma once

#include "analyzer/driver/Request.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// Adds one lowering a target to each of \p Functions that has matrix code.
llvm::Error addLowerings(const Input &In, const Request &Asked,
                         std::vector<report::Function> &Functions);

} // namespace matlens
