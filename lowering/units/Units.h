// The emitters of the matrix units, each in a folder of its own.

#pragma once

#include "lowering/emit/Unit.h"

namespace matlens {

UnitFactory makeAmx, makeIntelMma, makeCooperative;

/// The one that the choice names. For `tiles` that is the vector registers'.
UnitFactory makeUnit;

} // namespace matlens
