// Lowers a function again for each change that the advisor wants tried.

#pragma once

#include "analyzer/driver/Inputs.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// For each lowering, which has its estimate already. The changes are made in
/// children, and leave \p All as it is.
llvm::Error addAdvice(Inputs &All, const Request &Asked,
                      llvm::MutableArrayRef<report::Function> Functions);

} // namespace matlens
