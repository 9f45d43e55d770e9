// The second kernel of a blocked product of run-time size.

#pragma once

#include "lowering/schedule/Plan.h"

namespace matlens {

/// Nothing if the product always packs. Its limits are still to be chosen.
std::optional<Unpacked> proposeUnpacked(const Setting &S, const Region &R,
                                        const UnitChoice &Unit);

} // namespace matlens
