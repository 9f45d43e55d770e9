// Which functions of a file its report has.

#pragma once

#include "analyzer/driver/Calls.h"
#include "analyzer/driver/Inputs.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// The user's functions that work on arrays of numbers, and their OpenMP
/// regions. A request that runs code gets those of libraries too. They have no
/// lowerings.
std::vector<report::Function> listFunctions(Inputs &All, const Request &Asked,
                                            Calls &Counted);

/// Moves the lowerings of each OpenMP region into those of its function.
void absorbRegions(Inputs &All, std::vector<report::Function> &Functions);

} // namespace matlens
