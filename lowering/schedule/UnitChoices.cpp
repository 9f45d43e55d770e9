#include "lowering/schedule/Planner.h"

#include "lowering/raise/intrinsics/Shapes.h"
#include "lowering/schedule/Cost.h"

#include "llvm/IR/Instruction.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {

/// Why `auto` leaves a product that fits AMX in vector registers, if it does.
static std::optional<std::string> objectionToAmx(const Graph &G, NodeId Product,
                                                 const UnitChoice &Unit,
                                                 const Options &Opts,
                                                 const Machine &Cpu) {
  if (!Opts.AllowAmx)
    return "the product fits AMX, which traps unless the program has asked the "
           "kernel for it; --allow-amx says that it has";
  if (!G[Product].mayReorder())
    return "AMX sums in its own order; -fassociative-math, --reassoc or "
           "--target amx would allow that";
  double OnUnit = amxCycles(G, Product, Unit, Cpu);
  double InRegisters = tiledCycles(G, Product, Cpu);
  if (InRegisters <= OnUnit)
    return formatv("the cost model gives AMX {0:F0} cycles with its packing, "
                   "and tiles {1:F0}",
                   OnUnit, InRegisters);
  return std::nullopt;
}

UnitChoices chooseUnits(const Graph &G, const Options &Opts, const Machine &Cpu,
                        std::vector<Decision> &Decisions) {
  UnitChoices Chosen;
  bool IsAuto = Opts.Goal == Target::Auto;
  if (!hasUnit(Opts.Goal) &&
      !(IsAuto && (Opts.AllowAmx || Cpu.has("amx-tile"))))
    return Chosen;
  Target Unit = IsAuto ? Target::Amx : Opts.Goal;
  std::optional<bool> TilesTaken;
  for (auto [Id, N] : enumerate(G.Nodes)) {
    if (N.Kind != Op::Multiply)
      continue;
    if (!TilesTaken)
      TilesTaken = usesAmx(*N.Origin->getFunction());
    std::optional<std::string> Objection;
    Expected<UnitChoice> Fit = fitUnit(G, Id, Unit, Opts, Cpu);
    if (!Fit) {
      Objection = toString(Fit.takeError());
      // Nobody asked for AMX, and it could not help.
      if (IsAuto && !Opts.AllowAmx)
        continue;
    } else if (*TilesTaken) {
      Objection = "the function's own AMX code needs the tile registers";
    } else if (IsAuto) {
      Objection = objectionToAmx(G, Id, *Fit, Opts, Cpu);
    }
    if (Objection)
      Decisions.push_back(
          {DecisionKind::Unit, false, *Objection, N.Origin, NodeId(Id)});
    else
      Chosen.emplace(Id, *Fit);
  }
  return Chosen;
}

} // namespace matlens
