// Carries out a parsed command line: results to the output, messages to
// standard error.

#pragma once

#include "analyzer/cli/Arguments.h"

namespace matlens {

ExitStatus runCommand(Arguments Args);

} // namespace matlens
