// The list of the units, each of which has a folder here.

#pragma once

#include "lowering/schedule/Unit.h"

namespace matlens {

/// Of those for vector registers, the first that fits a product takes it.
llvm::ArrayRef<const Unit *> allUnits();

/// The unit that a target names; it has to name one.
const Unit &unitOf(Target Goal);

} // namespace matlens
