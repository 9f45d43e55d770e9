// What emit/Tile.h and emit/Tiled.h execute, for the kernels' prices.

#pragma once

#include "lowering/schedule/Plan.h"

#include "llvm/ADT/DenseSet.h"

namespace matlens {

/// Follows the nodes of one role over one window, as a Tile does.
class TileWork {
public:
  TileWork(const Graph &G, const Plan &P, const Region &R, Role As,
           unsigned Lanes)
      : G(G), P(P), R(R), As(As), Lanes(Lanes) {}

  /// In registers that run down the columns.
  Work strips(NodeId Id, Shape Window);
  /// Each element on its own, to be broadcast.
  Work elements(NodeId Id, Shape Window);
  /// In registers that run along the rows.
  Work turned(NodeId Id, Shape Window);
  /// The root, but for the sums of a product, and its way to where it is kept.
  Work result(Shape Window);

private:
  void visit(NodeId Id, Shape Window, bool ByElement);
  void read(NodeId Leaf, Shape Window, bool ByElement);
  Work access(const Node &N, bool InPlace, Shape Window, bool Stores) const;
  bool computes(NodeId Id) const;

  const Graph &G;
  const Plan &P;
  const Region &R;
  Role As;
  unsigned Lanes;
  Work Done;
  llvm::SmallDenseSet<std::pair<NodeId, unsigned>, 16> Seen;
};

/// Calls \p Each with the windows that cover \p Space, and how often each runs.
void forEachWindow(Shape Space, Shape Tile, Shape Unit,
                   llvm::function_ref<void(Shape, const Repeats &)> Each);

/// Adds work that a window of the region does once, or in each of \p Steps.
void addToWindow(Cost &To, const Region &R, Repeats Windows, Work Once);
void addToSteps(Cost &To, const Region &R, Repeats Windows, const Repeat &Steps,
                Work Each, Wait Sums);

/// The pieces of a product's K.
Repeats stepsOf(const Graph &G, const Region &R);

/// One multiply-add of the region's product, on whole registers.
Work workOfMultiplyAdd(const Graph &G, const Region &R, const Machine &Cpu);

} // namespace matlens
