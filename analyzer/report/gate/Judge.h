// Holds one function to its old self and to its limits.

#pragma once

#include "analyzer/report/gate/Diff.h"
#include "analyzer/report/gate/Match.h"

namespace matlens::report {

/// It has one finding for each cause, the largest first.
Change judge(Pair<Summary> Both, std::span<const Rule> Rules);

} // namespace matlens::report
