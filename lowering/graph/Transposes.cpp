// Any product or elementwise operation can be computed as it stands or turned:
//
//   (A + B)' = A' + B'        (A B)' = B' A'        k' = k        (A')' = A
//
// Operations with one use form trees. For each node of a tree, bottom up, we
// price both ways of computing it; top down, we pick the cheaper. A transpose
// then remains wherever a node and its user disagree. Every element is still
// summed in the same order, so results do not change.

#include "lowering/graph/Rewrites.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace matlens {
namespace {

using Price = uint64_t;
/// A vector operation. The two below only break ties: towards fewer transposes,
/// and then towards the code as it was written.
constexpr Price OperationPrice = 64;
constexpr Price FreeTransposePrice = 2;
constexpr Price TurningPrice = 1;

/// By node. The front end has laid a raised product the way it is stored, and
/// what a fold carries has only one way.
std::vector<bool> findTurnable(const Graph &G) {
  std::vector<bool> CanTurn(G.size()), Carries(G.size());
  for (auto [Id, N] : enumerate(G.Nodes)) {
    Carries[Id] =
        N.Kind == Op::Carried ||
        (N.Kind != Op::Fold &&
         any_of(N.Operands, [&](NodeId Operand) { return Carries[Operand]; }));
    CanTurn[Id] = (N.Kind == Op::Multiply && !N.Raised) ||
                  N.Kind == Op::Transpose ||
                  (isElementwise(N.Kind) && !Carries[Id]);
  }
  return CanTurn;
}

bool isLiteral(const Node &N) {
  return N.Kind == Op::Splat ||
         (N.Kind == Op::Constant && !isa<ConstantExpr>(N.Source));
}

/// Which way a user wants an operand.
struct Want {
  bool Transposed = false;
  /// The right operand of a product is read one element at a time, so its
  /// transpose costs nothing.
  bool ByElement = false;
};

Want wantOf(const Node &User, bool UserTransposed, unsigned Index) {
  if (User.Kind == Op::Multiply)
    return {UserTransposed, (Index == 1) != UserTransposed};
  return {UserTransposed};
}

class Orientation {
public:
  Orientation(const Graph &G, unsigned VectorBits)
      : InTree(G.size()), Transposed(G.size()), G(G), VectorBits(VectorBits),
        Prices(G.size()) {
    std::vector<unsigned> Uses = G.countUses();
    std::vector<bool> CanTurn = findTurnable(G);
    for (auto [UserId, User] : enumerate(G.Nodes))
      for (NodeId Id : User.Operands)
        InTree[Id] = Uses[Id] == 1 && CanTurn[UserId] && CanTurn[Id] &&
                     G[Id].block() == User.block();
    for (NodeId Id = 0; Id < G.size(); ++Id)
      if (CanTurn[Id])
        price(Id);
    std::vector<Want> Wanted(G.size());
    for (NodeId Id : reverse(seq(G.size())))
      if (CanTurn[Id])
        choose(Id, Wanted);
  }

  /// Has one use, which can take it either way.
  std::vector<bool> InTree;
  std::vector<bool> Transposed;

private:
  unsigned lanes(const Node &N) const {
    return std::max(1U, VectorBits / N.Element->getScalarSizeInBits());
  }

  Price transposePrice(const Node &N, Want W) const {
    if (W.ByElement || N.Size.isLine())
      return FreeTransposePrice;
    return OperationPrice * divideCeil(N.Size.size(), lanes(N)) *
           std::max(1U, Log2_32(lanes(N)));
  }

  /// A turned product may fill its registers less well.
  Price turningPrice(const Node &N) const {
    if (N.Kind != Op::Multiply || N.Size.isLine())
      return TurningPrice;
    auto Operations = [&](Shape S) {
      return Price{divideCeil(S.Rows, lanes(N))} * S.Columns * G.depth(N).Fixed;
    };
    Price Plain = Operations(N.Size), Other = Operations(N.Size.transposed());
    return TurningPrice + OperationPrice * (std::max(Plain, Other) - Plain);
  }

  Price priceOf(NodeId Id, Want W) const {
    const Node &N = G[Id];
    if (InTree[Id])
      return Prices[Id].Delivered[W.Transposed][W.ByElement];
    if (!W.Transposed || isLiteral(N) || N.Kind == Op::Transpose)
      return 0;
    return transposePrice(N, W);
  }

  void price(NodeId Id) {
    const Node &N = G[Id];
    NodePrices &P = Prices[Id];
    for (bool Turn : {false, true}) {
      P.Computed[Turn] = Turn ? turningPrice(N) : 0;
      for (auto [Index, Operand] : enumerate(N.Operands))
        P.Computed[Turn] += priceOf(Operand, wantOf(N, Turn, Index));
    }
    for (bool Turn : {false, true})
      for (bool ByElement : {false, true})
        P.Delivered[Turn][ByElement] =
            N.Kind == Op::Transpose
                ? priceOf(N.Operands[0], {!Turn, ByElement})
                : std::min(P.Computed[Turn],
                           P.Computed[!Turn] +
                               transposePrice(N, {Turn, ByElement}));
  }

  void choose(NodeId Id, std::vector<Want> &Wanted) {
    const Node &N = G[Id];
    Want W = InTree[Id] ? Wanted[Id] : Want{};
    if (N.Kind == Op::Transpose) {
      Wanted[N.Operands[0]] = {!W.Transposed, W.ByElement};
      return;
    }
    const NodePrices &P = Prices[Id];
    bool AsWanted =
        P.Computed[W.Transposed] == P.Delivered[W.Transposed][W.ByElement];
    Transposed[Id] = AsWanted == W.Transposed;
    for (auto [Index, Operand] : enumerate(N.Operands))
      Wanted[Operand] = wantOf(N, Transposed[Id], Index);
  }

  struct NodePrices {
    Price Computed[2];
    Price Delivered[2][2];
  };

  const Graph &G;
  unsigned VectorBits;
  std::vector<NodePrices> Prices;
};

Constant *transposeConstant(Constant *Matrix, Shape Size) {
  if (Matrix->getSplatValue())
    return Matrix;
  SmallVector<Constant *> Elements;
  for (unsigned Row : seq(Size.Rows))
    for (unsigned Column : seq(Size.Columns))
      Elements.push_back(Matrix->getAggregateElement(Column * Size.Rows + Row));
  return ConstantVector::get(Elements);
}

class Rebuilder {
public:
  Rebuilder(const Graph &Old, const Orientation &Chosen)
      : Old(Old), Chosen(Chosen),
        New{{}, Old.Order, Old.Replaced, Old.Nests, Old.Name} {}

  Graph rebuild() {
    for (NodeId Id = 0; Id < Old.size(); ++Id) {
      Holders.push_back(copy(Id));
      if (!Chosen.InTree[Id] && Holders[Id].Transposed)
        Holders[Id] = {deliver(Id, false, Old[Id])};
    }
    for (Node &N : New.Nodes)
      if (N.Kind == Op::Phi)
        for (NodeId &Operand : N.Operands)
          Operand = Holders[Operand].Id;
    New.eraseUnused([](const Node &N) {
      return N.Kind == Op::Transpose || isView(N.Kind);
    });
    return std::move(New);
  }

private:
  /// The new node that holds an old one, or its transpose.
  struct Holder {
    NodeId Id;
    bool Transposed = false;
    /// The transpose of the source that a new one is charged to.
    Instruction *Blame = nullptr;
  };

  Holder copy(NodeId Id) {
    Node N = Old[Id];
    if (N.Kind == Op::Transpose) {
      Holder Operand = Holders[N.Operands[0]];
      return {Operand.Id, !Operand.Transposed, N.Site};
    }
    Holder Result{.Transposed = Chosen.Transposed[Id]};
    if (N.Kind != Op::Phi)
      for (NodeId &Operand : N.Operands) {
        if (Holders[Operand].Blame)
          Result.Blame = Holders[Operand].Blame;
        Operand = deliver(Operand, Result.Transposed, N);
      }
    if (Result.Transposed) {
      N.Size = N.Size.transposed();
      N.Source = nullptr;
      if (N.Kind == Op::Multiply)
        std::swap(N.Operands[0], N.Operands[1]);
    }
    Result.Id = New.add(N);
    return Result;
  }

  NodeId deliver(NodeId OldId, bool Transposed, const Node &User) {
    Holder H = Holders[OldId];
    Node N = New[H.Id];
    if (H.Transposed == Transposed)
      return H.Id;
    if (N.Kind == Op::Transpose)
      return N.Operands[0];
    if (N.Kind == Op::Constant && isLiteral(N))
      N.Source = transposeConstant(cast<Constant>(N.Source), N.Size);
    else if (N.Kind != Op::Splat)
      N = {.Kind = Op::Transpose,
           .Size = N.Size,
           .Element = N.Element,
           .Operands = {H.Id},
           .Site = H.Blame ? H.Blame : User.Site,
           .Anchor = User.Anchor,
           .Source = Transposed ? nullptr : Old[OldId].Source,
           .Raised = N.Raised};
    N.Size = N.Size.transposed();
    return New.add(N);
  }

  const Graph &Old;
  const Orientation &Chosen;
  Graph New;
  std::vector<Holder> Holders;
};

} // namespace

void moveTransposes(Graph &G, unsigned VectorBits,
                    std::vector<Decision> &Decisions) {
  Orientation Chosen(G, VectorBits);
  Graph Moved = Rebuilder(G, Chosen).rebuild();

  DenseSet<const Instruction *> Remaining;
  for (const Node &N : Moved.Nodes)
    if (N.Kind == Op::Transpose)
      Remaining.insert(N.Site);
  for (auto [Id, N] : enumerate(G.Nodes)) {
    if (N.Kind == Op::Transpose && !Remaining.contains(N.Site))
      Decisions.push_back({DecisionKind::Transpose, true,
                           "transpose removed: it cancels, merges with another "
                           "or moves to where it is cheaper",
                           N.Site});
    if (N.Kind == Op::Multiply && Chosen.Transposed[Id])
      Decisions.push_back({DecisionKind::Transpose, true,
                           "the product is computed transposed, with its "
                           "operands swapped, which needs fewer shuffles",
                           N.Site});
  }
  G = std::move(Moved);
}

} // namespace matlens
