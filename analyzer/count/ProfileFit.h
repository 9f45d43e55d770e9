// Gives a function's open sizes the values under which its loops run as often
// as they did in a profile.

#pragma once

#include "analyzer/count/walk/Trace.h"

namespace matlens {

enum class Fit {
  None, ///< No loop of the profile depends on it.
  Mean, ///< It varied from call to call, or other values fit as well.
  Exact
};

/// Changes \p Sizes, which \p Walk reads.
std::vector<Fit> fitToProfile(llvm::ArrayRef<int64_t *> Sizes,
                              llvm::function_ref<walk::Trace()> Walk);

} // namespace matlens
