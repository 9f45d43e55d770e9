// Says which old function or expression each new one continues. Lines play no
// part in it.

#pragma once

#include "analyzer/report/gate/Summary.h"

namespace matlens::report {

/// One of the two may be null.
template <typename T> struct Pair {
  const T *Old = nullptr;
  const T *New = nullptr;
};

/// The new ones in their order, then the old ones that are gone.
std::vector<Pair<Summary>> matchFunctions(std::span<const Summary> Old,
                                          std::span<const Summary> New);
std::vector<Pair<ExpressionSummary>>
matchExpressions(std::span<const ExpressionSummary> Old,
                 std::span<const ExpressionSummary> New);

} // namespace matlens::report
