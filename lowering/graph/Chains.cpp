// A product is associative, and its brackets decide what it costs:
//
//   ((P V) M) p    144 multiply-adds        P (V (M p))    48
//
// The best brackets of a stretch of factors follow from those of its two parts,
// so we price all stretches, the short ones first.

#include "lowering/graph/Chains.h"

#include "lowering/graph/Operations.h"
#include "lowering/graph/Rewrites.h"
#include "lowering/graph/SourceInfo.h"

using namespace llvm;

namespace matlens {
namespace {

/// The search is cubic, so a longer chain is taken in pieces.
constexpr unsigned MaxFactors = 32;

struct Price {
  uint64_t Operations = 0, Macs = 0;

  Price operator+(Price Other) const {
    return {Operations + Other.Operations, Macs + Other.Macs};
  }
  auto operator<=>(const Price &) const = default;
};

Price priceOf(Shape Left, Shape Right, unsigned Lanes) {
  uint64_t M = Left.Rows, K = Left.Columns, N = Right.Columns;
  return {(M == 1 ? divideCeil(N, Lanes) : divideCeil(M, Lanes) * N) * K,
          M * N * K};
}

bool isPlainProduct(const Node &N) {
  return N.Kind == Op::Multiply && !N.Raised;
}

/// By node: whether it is a product that only the next one of its chain reads.
std::vector<bool> findLinks(const Graph &G) {
  std::vector<unsigned> Uses = G.countUses(), Factors(G.size(), 1);
  std::vector<bool> IsLink(G.size());
  for (auto [Id, N] : enumerate(G.Nodes)) {
    if (!isPlainProduct(N))
      continue;
    Factors[Id] = 2;
    for (NodeId Operand : N.Operands) {
      const Node &Inner = G[Operand];
      IsLink[Operand] = isPlainProduct(Inner) && Uses[Operand] == 1 &&
                        Inner.block() == N.block() &&
                        Inner.mayReorder() == N.mayReorder() &&
                        Factors[Id] + Factors[Operand] - 1 <= MaxFactors;
      if (IsLink[Operand])
        Factors[Id] += Factors[Operand] - 1;
    }
  }
  return IsLink;
}

void collect(const Graph &G, const std::vector<bool> &IsLink, NodeId Product,
             Chain &Into) {
  for (NodeId Operand : G[Product].Operands)
    if (IsLink[Operand])
      collect(G, IsLink, Operand, Into);
    else
      Into.Factors.push_back(Operand);
  Into.Products.push_back(Product);
}

class Brackets {
public:
  Brackets(const Graph &G, ArrayRef<NodeId> Factors, unsigned Lanes)
      : Best(Factors.size(), std::vector<Choice>(Factors.size())) {
    auto ShapeOf = [&](unsigned First, unsigned Last) {
      return Shape{G[Factors[First]].Size.Rows, G[Factors[Last]].Size.Columns};
    };
    for (unsigned Last : seq<unsigned>(1, Factors.size()))
      for (unsigned First : reverse(seq(Last)))
        for (unsigned Cut : seq(First, Last)) {
          Price Cost =
              Best[First][Cut].Cost + Best[Cut + 1][Last].Cost +
              priceOf(ShapeOf(First, Cut), ShapeOf(Cut + 1, Last), Lanes);
          if (Cut == First || Cost <= Best[First][Last].Cost)
            Best[First][Last] = {Cost, Cut};
        }
  }

  Price price() const { return Best.front().back().Cost; }

  /// Returns the place of the stretch's result.
  unsigned addSteps(unsigned First, unsigned Last, Chain &Into) const {
    if (First == Last)
      return First;
    unsigned Cut = Best[First][Last].Cut;
    unsigned Left = addSteps(First, Cut, Into);
    unsigned Right = addSteps(Cut + 1, Last, Into);
    Into.Steps.emplace_back(Left, Right);
    return Into.Factors.size() + Into.Steps.size() - 1;
  }

private:
  struct Choice {
    Price Cost;
    /// The last factor of the left part.
    unsigned Cut = 0;
  };
  /// By first and last factor.
  std::vector<std::vector<Choice>> Best;
};

std::string nameOf(const Graph &G, NodeId Id, const SourceInfo &Source) {
  // Row-major code reads a strided load through a transpose of the engine's.
  bool Transposed = false;
  while (G[Id].Kind == Op::Transpose || G[Id].Kind == Op::Reshape) {
    Transposed ^= G[Id].Kind == Op::Transpose &&
                  G[Id].Source != G.operand(G[Id], 0).Source;
    Id = G[Id].Operands[0];
  }
  const Node &N = G[Id];
  std::string Name = N.Source ? Source.nameOf(*N.Source) : "";
  if (Name.empty() && N.Kind == Op::Load)
    Name = Source.objectAt(*N.Memory.Pointer).Name;
  return (Name.empty() ? "[" + G.spell(N.Size) + "]" : Name) +
         (Transposed ? "ᵀ" : "");
}

/// Adds the chain's new products, all where its last one stood.
NodeId addSteps(const Graph &Old, const Chain &C, ArrayRef<NodeId> NewIds,
                Graph &New) {
  const Node &Last = Old[C.Products.back()];
  FastMathFlags Flags = Last.Flags;
  for (NodeId Product : C.Products)
    Flags &= Old[Product].Flags;
  SmallVector<NodeId> Values;
  for (NodeId Factor : C.Factors)
    Values.push_back(NewIds[Factor]);
  for (auto [Step, Product] : zip(C.Steps, C.Products)) {
    NodeId Left = Values[Step.first], Right = Values[Step.second];
    Values.push_back(
        New.add({.Kind = Op::Multiply,
                 .Size = {New[Left].Size.Rows, New[Right].Size.Columns},
                 .Element = Last.Element,
                 .Operands = {Left, Right},
                 .Site = Old[Product].Site,
                 .Anchor = Last.Anchor,
                 .Flags = Flags}));
  }
  New.Nodes.back().Source = Last.Source;
  return Values.back();
}

void rebuild(Graph &G, ArrayRef<Chain> Chains) {
  DenseMap<NodeId, const Chain *> Owners;
  for (const Chain &C : Chains)
    for (NodeId Product : C.Products)
      Owners[Product] = &C;
  Graph New{{}, G.Order, G.Replaced, G.Nests, G.Name};
  std::vector<NodeId> NewIds(G.size());
  for (NodeId Id : seq(G.size()))
    if (const Chain *C = Owners.lookup(Id); !C)
      NewIds[Id] = New.add(G[Id]);
    else if (Id == C->Products.back())
      NewIds[Id] = addSteps(G, *C, NewIds, New);
  for (NodeId Id : seq(G.size()))
    if (!Owners.contains(Id))
      for (NodeId &Operand : New.Nodes[NewIds[Id]].Operands)
        Operand = NewIds[Operand];
  G = std::move(New);
}

} // namespace

std::string Chain::spell(const Graph &G, const SourceInfo &Source) const {
  std::vector<std::string> Texts;
  for (NodeId Factor : Factors)
    Texts.push_back(nameOf(G, Factor, Source));
  for (auto [Left, Right] : Steps) {
    if (G.Order == Layout::RowMajor)
      std::swap(Left, Right);
    Texts.push_back("(" + Texts[Left] + "·" + Texts[Right] + ")");
  }
  return StringRef(Texts.back()).drop_front().drop_back().str();
}

std::vector<Chain> findCostlyChains(const Graph &G, unsigned VectorBits) {
  std::vector<bool> IsLink = findLinks(G);
  std::vector<Chain> Found;
  for (auto [Id, N] : enumerate(G.Nodes)) {
    if (!isPlainProduct(N) || IsLink[Id])
      continue;
    Chain C;
    collect(G, IsLink, Id, C);
    unsigned Lanes =
        std::max(1U, VectorBits / N.Element->getScalarSizeInBits());
    Price AsWritten;
    for (NodeId Product : C.Products)
      AsWritten = AsWritten + priceOf(G.operand(G[Product], 0).Size,
                                      G.operand(G[Product], 1).Size, Lanes);
    Brackets Cheapest(G, C.Factors, Lanes);
    if (Cheapest.price().Operations >= AsWritten.Operations ||
        Cheapest.price().Macs >= AsWritten.Macs)
      continue;
    Cheapest.addSteps(0, C.Factors.size() - 1, C);
    C.OldMacs = AsWritten.Macs;
    C.NewMacs = Cheapest.price().Macs;
    Found.push_back(std::move(C));
  }
  return Found;
}

void reorderChains(Graph &G, unsigned VectorBits,
                   std::vector<Decision> &Decisions) {
  std::vector<Chain> Chains = findCostlyChains(G, VectorBits);
  if (Chains.empty())
    return;
  auto LastOf = [&](const Chain &C) -> const Node & {
    return G[C.Products.back()];
  };
  SourceInfo Source(*LastOf(Chains[0]).Site->getFunction());
  for (const Chain &C : Chains) {
    bool Allowed = LastOf(C).mayReorder();
    Decisions.push_back(
        {DecisionKind::Chain, Allowed,
         formatv(Allowed ? "the chain is computed as {0}, in {1:N} "
                           "multiply-adds instead of {2:N}"
                         : "the chain keeps its order; {0} would take {1:N} "
                           "multiply-adds instead of {2:N}, and round "
                           "differently",
                 C.spell(G, Source), C.NewMacs, C.OldMacs),
         LastOf(C).Site});
  }
  erase_if(Chains, [&](const Chain &C) { return !LastOf(C).mayReorder(); });
  rebuild(G, Chains);
}

} // namespace matlens
