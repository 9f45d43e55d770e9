// Hands a result to the renderer of each format that was asked for.

#pragma once

#include "analyzer/cli/Arguments.h"
#include "analyzer/report/gate/Diff.h"

namespace matlens {

ExitStatus writeReport(const report::Report &R, const Arguments &Args);
/// \p New is the report that the diff's new side came from.
ExitStatus writeDiff(const report::Diff &D, const report::Report &New,
                     const Arguments &Args);

} // namespace matlens
