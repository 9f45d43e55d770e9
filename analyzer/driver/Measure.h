// What a report gains from machine code: estimates, times and tuned tiles.

#pragma once

#include "analyzer/driver/Calls.h"
#include "analyzer/driver/Inputs.h"
#include "analyzer/report/Report.h"

namespace matlens {

// These work in children, and leave the input as it is.

/// Estimates each lowering for a CPU, and times it if `bench` asks for that.
void addEstimates(Inputs &All, const Request &Asked, Calls &Counted,
                  report::Function &F);

/// Searches tiles for the function's products, and gives \p Asked the winners
/// in place of those that it had.
void tune(Input &In, Request &Asked, Calls &Counted, report::Function &F);

} // namespace matlens
