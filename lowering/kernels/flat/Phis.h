// A phi gets its registers first, and its incoming values once all are known.

#pragma once

#include "lowering/emit/Emitter.h"

namespace matlens {

void startPhi(Emitter &E, const Region &R);
void finishPhis(Emitter &E);

} // namespace matlens
