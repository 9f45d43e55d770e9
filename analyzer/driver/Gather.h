// From any number of inputs of any kind to one report.

#pragma once

#include "analyzer/driver/Request.h"
#include "analyzer/input/builds/Units.h"

namespace matlens {

/// A file that fails is named on standard error and in the report's `Failed`,
/// and the others go on. \p MadeWith is recorded for the code that is lowered.
llvm::Expected<report::Report> gather(const Project &Whole,
                                      const Request &Asked,
                                      const report::Settings &MadeWith);

} // namespace matlens
