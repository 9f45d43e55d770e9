// AMX is costed on a CPU that has it. Beside it, the code for an older CPU
// would lose for its narrow vectors alone.

#pragma once

#include "analyzer/driver/Gather.h"

namespace matlens {

/// Counts again, for that CPU, each function of \p R that uses AMX on another.
/// The code as it is built stays beside the new lowerings.
void recountBesideAmx(report::Report &R, Project Whole, Request Asked,
                      const report::Settings &MadeWith);

} // namespace matlens
