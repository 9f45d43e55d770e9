#include "lowering/schedule/Planner.h"

#include "lowering/schedule/Cost.h"
#include "lowering/schedule/Steps.h"
#include "lowering/schedule/Tuning.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/IR/Type.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

/// An operation works on as many elements as its widest type allows. A mask has
/// the lanes of the comparison that made it.
std::vector<unsigned> chooseLanes(const Graph &G, const Machine &Cpu) {
  auto IsMask = [](const Node &N) { return N.Element->isIntegerTy(1); };
  std::vector<unsigned> Lanes;
  for (const Node &N : G.Nodes) {
    bool Follows = isElementwise(N.Kind);
    unsigned Own = !IsMask(N)
                       ? Cpu.lanes(N.Element)
                       : std::max(1U, Cpu.VectorBits / (Follows ? 8 : 32));
    if (Follows)
      for (NodeId Id : N.Operands)
        Own =
            std::min(Own, IsMask(G[Id]) ? Lanes[Id] : Cpu.lanes(G[Id].Element));
    Lanes.push_back(Own);
  }
  return Lanes;
}

/// The registers that an unrolled product loads. In a loop of the user's, LLVM
/// may move all of them in front, and keep them in the frame.
uint64_t operandBytes(const Graph &G, const Plan &P, NodeId Id) {
  const Node &Product = G[Id];
  uint64_t Strips = divideCeil(Product.Size.Rows, P.Lanes[Id]);
  return (Strips + Product.Size.Columns) * G.depth(Product).Fixed *
         std::min(Product.Size.Rows, P.Lanes[Id]) *
         temporaryElementBytes(Product.Element);
}

bool isUnrolled(const Graph &G, const Plan &P, NodeId Id) {
  const Node &N = G[Id];
  auto IsSmall = [&](NodeId Value) {
    return P.strips(G, Value) <= MaxUnrolledRegisters;
  };
  if (P.Targets[Id] != Target::Vector || N.MustFuse || !IsSmall(Id) ||
      !all_of(N.Operands, IsSmall))
    return false;
  if (N.Kind == Op::Multiply)
    return uint64_t{P.strips(G, Id)} * G.depth(N).Fixed <=
               MaxUnrolledMultiplies &&
           (!N.Raised || operandBytes(G, P, Id) <= MaxUnrolledOperandBytes);
  // A product that loops stores its columns as it goes.
  return N.Kind != Op::Store || P.Unrolled[N.Operands[0]];
}

Plan planFor(const Graph &G, const Options &Opts, const Machine &Cpu,
             const MemorySafety &Memory, std::vector<Target> Targets,
             UnitChoices Units = {}) {
  Plan P{.Cpu = Cpu,
         .Targets = std::move(Targets),
         .Units = std::move(Units),
         .Lanes = chooseLanes(G, Cpu)};
  for (NodeId Id : seq(G.size())) {
    P.Unrolled.push_back(isUnrolled(G, P, Id));
    if (P.Targets[Id] == Target::Tiles && !Opts.tileFor(Target::Tiles))
      if (std::optional<UnitChoice> Packed = fitVectorUnit(G, Id, Cpu))
        P.Units.emplace(Id, *Packed);
  }
  formRegions(G, Opts, Memory, P);
  chooseBlocking(G, Opts, P);
  assignLocations(G, Memory, P);
  chooseBuffers(G, P);
  placeBuffers(G, P);
  shareSlots(G, P);
  placeTemporaries(G, P);
  return P;
}

/// Expressions that share a computed value take one target. A load goes with
/// its first user only.
IntEqClasses groupExpressions(const Graph &G) {
  IntEqClasses Groups(G.size());
  std::vector<bool> Claimed(G.size());
  for (auto [Id, N] : enumerate(G.Nodes))
    for (NodeId Operand : N.Operands) {
      if (!Claimed[Operand])
        Groups.join(Id, Operand);
      Claimed[Operand] = G[Operand].Kind == Op::Load;
    }
  Groups.compress();
  return Groups;
}

std::vector<Target> chooseTargets(const Graph &G, const Options &Opts,
                                  const Machine &Cpu,
                                  const MemorySafety &Memory,
                                  const UnitChoices &Units,
                                  std::vector<Decision> &Decisions) {
  IntEqClasses Groups = groupExpressions(G);
  auto CyclesUnder = [&](Target Goal) {
    Plan Trial = planFor(G, Opts, Cpu, Memory, std::vector(G.size(), Goal));
    std::vector<double> Cycles(Groups.getNumClasses());
    for (auto [R, Own] : zip(Trial.Regions, estimateCycles(G, Trial)))
      Cycles[Groups[R.Root]] += Own;
    return Cycles;
  };
  std::vector<double> Vector = CyclesUnder(Target::Vector);
  std::vector<double> Tiles = CyclesUnder(Target::Tiles);

  std::vector<Target> Targets(G.size());
  std::vector<bool> Explained(Groups.getNumClasses());
  // What surrounds a blocked product streams through memory, as a large nest
  // does.
  for (auto [Id, N] : enumerate(G.Nodes))
    if (N.MustFuse || Units.contains(Id) || fitVectorUnit(G, Id, Cpu)) {
      Explained[Groups[Id]] = true;
      Tiles[Groups[Id]] = 0;
    }
  for (NodeId Id : seq(G.size()))
    if (const TunedProduct *Tuned = tunedFor(G, Id, Opts, Cpu);
        Tuned && !Explained[Groups[Id]]) {
      Explained[Groups[Id]] = true;
      (Tuned->Tile ? Tiles : Vector)[Groups[Id]] = 0;
    }
  for (NodeId Id : reverse(seq(G.size()))) {
    unsigned Group = Groups[Id];
    Targets[Id] = Tiles[Group] < Vector[Group] ? Target::Tiles : Target::Vector;
    if (Explained[Group] || isView(G[Id].Kind) || !G[Id].Origin)
      continue;
    Explained[Group] = true;
    Decisions.push_back(
        {DecisionKind::Target, true,
         formatv("{0} chosen: the cost model gives tiles {1:F0} cycles and "
                 "vector {2:F0}",
                 nameOf(Targets[Id]), Tiles[Group], Vector[Group]),
         G[Id].Origin, Id});
  }
  return Targets;
}

} // namespace

Plan makePlan(const Graph &G, const Options &Opts, const Machine &Cpu,
              const MemorySafety &Memory, UnitChoices Units,
              std::vector<Decision> &Decisions) {
  for (NodeId Id : seq(G.size()))
    if (const TunedProduct *Tuned = tunedFor(G, Id, Opts, Cpu))
      Decisions.push_back({DecisionKind::Tuning, true,
                           "the tuning file chooses " + spellChoice(*Tuned),
                           G[Id].Origin, Id});
  std::vector<Target> Targets =
      Opts.Goal == Target::Auto
          ? chooseTargets(G, Opts, Cpu, Memory, Units, Decisions)
          : std::vector(G.size(),
                        Opts.Goal == Target::Amx ? Target::Tiles : Opts.Goal);
  return planFor(G, Opts, Cpu, Memory, std::move(Targets), std::move(Units));
}

} // namespace matlens
