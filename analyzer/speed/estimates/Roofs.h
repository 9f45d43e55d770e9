// The most that a CPU can do in a cycle, by the engine's own tables.

#pragma once

#include "analyzer/report/Report.h"
#include "lowering/schedule/Machine.h"

namespace matlens {

/// For the products of \p L, in its vector registers or on its matrix unit.
void addRoofs(const report::Lowering &L, const Machine &Cpu,
              report::Estimate &Out);

} // namespace matlens
