#include "lowering/schedule/Cost.h"

using namespace llvm;

namespace matlens {

/// Scalar operations that compare two address ranges.
static constexpr double CheckOverhead = 6;

Work workOf(const Graph &G, const Plan &P, const Region &R) {
  Work W;
  const ValueLocation &Result = P.Locations[R.Root];
  const Node &Root = G[R.Root];
  double Strips = countStrips(R.Space, R.Lanes);
  auto Compute = [&](NodeId Id) {
    if (G[Id].Kind == Op::Transpose && !G[Id].Size.isLine())
      W.Shuffles += shufflesToTranspose(Strips, R.Lanes);
    else if (isElementwise(G[Id].Kind))
      W.Arithmetic += Strips;
  };
  Compute(R.Root);
  for (auto [Id, As] : R.Fused)
    if (As == Role::Result)
      Compute(Id);
  std::visit(
      [&](const auto &Kernel) {
        if constexpr (requires { Kernel.Steps; })
          Kernel.addWork(G, P, R, W);
      },
      R.Kernel);
  for (const Read &Leaf : R.Reads)
    if (Leaf.As == Role::Result && !isView(G[Leaf.Leaf].Kind) &&
        !P.readsRegisters(G, R, Leaf))
      W.Loads += Root.Kind == Op::Extract ? 1 : Strips;

  W.Loads += Root.Kind == Op::Load ? Strips : 0;
  W.Stores += Root.Kind == Op::Store || Result.Slot ? Strips : 0;
  if (R.Protection == Guard::AlwaysStage) {
    W.Loads += Strips;
    W.Stores += Strips;
  } else {
    W.Scalar += CheckOverhead * R.Hazards.size();
  }
  if (R.hasLoops())
    W.Scalar += TileOverhead * R.Space.size() / R.Tile.size();
  return W;
}

/// Follows the values that live in registers through the regions. What does not
/// fit is stored once and loaded again.
static std::vector<double> countSpills(const Graph &G, const Plan &P) {
  std::vector<unsigned> LastReader(G.size());
  for (auto [Index, R] : enumerate(P.Regions))
    for (const Read &Leaf : R.Reads)
      if (P.readsRegisters(G, R, Leaf))
        LastReader[Leaf.Leaf] = Index;

  std::vector<double> Spills;
  std::vector<unsigned> Dying(P.Regions.size());
  unsigned Live = 0;
  for (auto [Index, R] : enumerate(P.Regions)) {
    unsigned Own = countStrips(R.Tile, R.Lanes);
    // A product needs its operands to the end; other operations overwrite them.
    unsigned Peak = Live + Own - (R.Reducer ? 0 : Dying[Index]);
    unsigned Excess = Peak - std::min(Peak, P.Cpu.Registers);
    Spills.push_back(G[R.Root].hasResult() || R.Reducer ? std::min(Excess, Own)
                                                        : 0);
    Live -= Dying[Index];
    if (P.Locations[R.Root].InRegisters && LastReader[R.Root] > Index) {
      Live += Own;
      Dying[LastReader[R.Root]] += Own;
    }
  }
  return Spills;
}

std::vector<double> estimateCycles(const Graph &G, const Plan &P) {
  std::vector<double> Cycles;
  for (auto [R, Spills] : zip(P.Regions, countSpills(G, P))) {
    Work W = workOf(G, P, R);
    W.Loads += Spills;
    W.Stores += Spills;
    Cycles.push_back(W.inSequence(P.Cpu.PerCycle));
  }
  return Cycles;
}

} // namespace matlens
