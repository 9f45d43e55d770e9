#include "lowering/schedule/Steps.h"

using namespace llvm;

namespace matlens {

/// All that a region has before a kind of kernel looks at it: one tile.
static void takeWhole(const Graph &G, const Plan &P, Region &R) {
  const Node &Root = G[R.Root];
  bool WalksOperand = Root.Kind == Op::Reduce || Root.Kind == Op::Reinterpret;
  NodeId Walked = WalksOperand ? Root.Operands[0] : R.Root;
  R.Space = R.Tile = G[Walked].Size;
  R.Lanes = P.Lanes[Walked];
  for (auto [Id, As] : R.Fused)
    if (As == Role::Result)
      R.Lanes = std::min(R.Lanes, P.Lanes[Id]);
  R.AlwaysLoops = P.Cpu.Subgroup != 0 || R.Space.isDynamic();
}

template <typename... Kinds>
static bool proposeInTurn(const Setting &S, Region &R,
                          const std::variant<Kinds...> &) {
  return (Kinds::propose(S, R) || ...);
}

void chooseSchedules(const Graph &G, const Options &Opts, Plan &P) {
  for (Region &R : P.Regions) {
    takeWhole(G, P, R);
    [[maybe_unused]] bool HasKind = proposeInTurn({G, Opts, P}, R, R.Kernel);
    assert(HasKind && "no kind of kernel takes the region");
  }
}

void chooseThinSizes(const Graph &G, Plan &P) {
  for (Region &R : P.Regions)
    if (R.blocked() && R.blocked()->IfThin)
      R.blocked()->chooseThinSizes(G, P, R);
}

} // namespace matlens
