// The kernel that computes one window of a product in vector registers.

#pragma once

#include "lowering/targets/Emitter.h"

namespace matlens {

RegisterMatrix emitProduct(Emitter &E, const Region &R, const Window &W);

} // namespace matlens
