// Chains of products, and the brackets that make them cheapest.

#pragma once

#include "lowering/graph/Graph.h"

namespace matlens {

class SourceInfo;

/// Products whose intermediate results have one use each, in a better order.
struct Chain {
  /// As they stand, in program order. The last one gives the result.
  llvm::SmallVector<NodeId> Products;
  struct Factor {
    NodeId Id;
    /// A loop may read an earlier product transposed, and (A B)' is B' A'.
    bool Transposed = false;
  };
  /// From left to right.
  llvm::SmallVector<Factor> Factors;
  /// The new products. Each names its operands by their place among the factors
  /// and, after those, the steps.
  llvm::SmallVector<std::pair<unsigned, unsigned>> Steps;
  uint64_t OldMacs = 0, NewMacs = 0;

  /// "P·(V·(M·p))", in the source's names and order.
  std::string spell(const Graph &G, const SourceInfo &Source) const;
};

/// The chains that other brackets would make cheaper in registers of
/// \p VectorBits. Products that may be reordered form no chain with the others.
std::vector<Chain> findCostlyChains(const Graph &G, unsigned VectorBits);

} // namespace matlens
