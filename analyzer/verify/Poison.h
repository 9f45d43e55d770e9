// When an instruction on integers or pointers gives poison or has no defined
// behaviour.

#pragma once

#include "analyzer/verify/BoundedValue.h"

namespace matlens::run {

/// Sets the slack of each result lane of an elementwise operation.
void markPoison(const Operation &Op);

/// Whether this is a division that may trap.
bool mayTrap(const Operation &Op);

} // namespace matlens::run
