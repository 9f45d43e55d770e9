// The commands. Each carries out a parsed command line.

#pragma once

#include "analyzer/cli/Arguments.h"

namespace matlens {

/// Also `compare`, `verify` and `bench`.
ExitStatus runReport(const Arguments &Args);
ExitStatus runLower(Arguments Args);
ExitStatus runDiff(Arguments Args);
ExitStatus runCheck(Arguments Args);
ExitStatus runRemarks(const Arguments &Args);

/// Reads the inputs, and warns about options that applied to nothing. Each
/// input that fails has had its message.
report::Report readInputs(const Arguments &Args,
                          const report::Settings &InEffect);

} // namespace matlens
