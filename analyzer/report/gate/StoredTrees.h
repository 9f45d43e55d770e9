// Reads the trees that come without a graph: those of remarks and baselines.

#pragma once

#include <string>

namespace matlens::report {

/// From TreeStyle::Full to TreeStyle::Brief.
std::string briefTree(std::string_view Full);
unsigned productsInTree(std::string_view Full);
/// See ExpressionSummary::Destination.
std::string destinationOfTree(std::string_view Tree);

} // namespace matlens::report
