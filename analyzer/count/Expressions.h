// The linearizer: cuts the counted graph into expressions and spells them out.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens {

/// One for each node that no other uses, in program order. The texts together
/// grow no faster than the graph.
std::vector<report::Expression>
findExpressions(const report::Lowering &Counted);

} // namespace matlens
