// Files the matrix code of an OpenMP region under the function that it was
// written in.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens {

/// \p Region was counted in a call of the function of \p Owner.
void absorbOutlined(report::Lowering &Owner, report::Lowering Region);

} // namespace matlens
