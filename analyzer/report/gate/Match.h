// Says which old function, expression, frame or row each new one continues.
// Line numbers play no part in it.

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
std::vector<Pair<Frame>> matchFrames(std::span<const Frame> Old,
                                     std::span<const Frame> New);
/// The new ones in their order, with each that is gone where it stood. Neither
/// side is empty.
std::vector<Pair<Row>> matchRows(std::span<const Row> Old,
                                 std::span<const Row> New);

} // namespace matlens::report
