// Reads the trees that come without a graph: those of remarks and baselines.

#pragma once

#include <string>

namespace matlens::report {

/// From TreeStyle::Full to TreeStyle::Brief.
std::string briefTree(std::string_view Full);
/// Baselines of schema 1 have " ..." for the middle of a long tree.
bool isSameTree(std::string_view Stored, std::string_view Brief);
unsigned productsInTree(std::string_view Full);
/// See ExpressionSummary::Destination.
std::string destinationOfTree(std::string_view Tree);

} // namespace matlens::report
