// Spells the graph of a lowering as expression trees.

#pragma once

#include "analyzer/report/Report.h"

#include <span>

namespace matlens::report {

enum class TreeStyle {
  Full, ///< One operand a line, as LLVM's remarks have it.
  Brief ///< On one line, and without places.
};

/// One text for each root. A node is spelled out once, under the first root
/// that needs it, so the texts together grow no faster than the graph.
std::vector<std::string> spellTrees(const std::vector<Node> &All,
                                    std::span<const unsigned> Roots,
                                    TreeStyle Style);

} // namespace matlens::report
