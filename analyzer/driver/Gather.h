// From any number of inputs of any kind to one report.

#pragma once

#include "analyzer/driver/Request.h"
#include "analyzer/input/builds/Units.h"
#include "analyzer/report/Stream.h"

namespace matlens {

/// Hears of each input as soon as there is a result. A first one may lack the
/// callees in files that are still being compiled; another then follows.
using Listener = std::function<void(const report::StreamedPart &)>;

/// A file that fails is named on standard error and in the report's `Failed`,
/// and the others go on. \p MadeWith is recorded for the code that is lowered.
llvm::Expected<report::Report> gather(const Project &Whole,
                                      const Request &Asked,
                                      const report::Settings &MadeWith,
                                      const Listener &Hears = {});

} // namespace matlens
