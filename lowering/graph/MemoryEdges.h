// A temporary that a nest writes whole and then reads is an edge of the graph,
// from the value that is stored to each load.

#pragma once

#include "lowering/graph/Graph.h"

namespace matlens {

struct MemoryEdge {
  NodeId Store;
  /// The load has the stored column as a row, or the row as a column.
  bool Transposed;
  bool IsOnlyReader;
};

/// By load. Only a store whose value may be computed at any later place in its
/// nest has edges, and then one to every load of its array.
llvm::DenseMap<NodeId, MemoryEdge> findMemoryEdges(const Graph &G);

/// Drops the stores to temporaries that nothing reads any more, and all that
/// only they needed.
void eraseUnreadTemporaries(Graph &G);

} // namespace matlens
