#include "lowering/Inspect.h"

#include "lowering/graph/Check.h"
#include "lowering/graph/Print.h"
#include "lowering/graph/SourceInfo.h"
#include "lowering/support/Place.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr std::array KindNames = {"flat",         "map",  "blocked",
                                  "across lanes", "fold", "outer product"};
static_assert(KindNames.size() == std::variant_size_v<Schedule>);

void printPlan(const Plan &P, raw_ostream &OS) {
  for (const Region &R : P.Regions) {
    OS << formatv("  region %{0}: {1}, {2}x{3} at a time", R.Root,
                  KindNames[R.Kernel.index()], R.productTile().Rows,
                  R.productTile().Columns);
    if (R.Reducer)
      OS << formatv(", sums %{0} in steps of {1}", *R.Reducer,
                    R.depthLoop().Step);
    if (R.blocked())
      OS << formatv(", blocks of {0}x{1}x{2}", R.blocked()->Size.M,
                    R.blocked()->Size.N, R.blocked()->Size.K);
    OS << ", computes";
    for (NodeId Id : R.nodes())
      OS << " %" << Id;
    OS << (R.Reads.empty() ? "" : ", reads");
    for (const Read &Leaf : R.Reads)
      OS << " %" << Leaf.Leaf;
    OS << '\n';
  }
  for (auto [Slot, Bytes] : enumerate(P.SlotBytes))
    OS << formatv("  temporary {0}: {1} bytes\n", Slot, Bytes);
}

std::optional<std::string> findBrokenRule(const Graph &G, const Plan &P) {
  if (P.Locations.size() != G.size() || P.Strategies.size() != G.size())
    return "the plan does not cover the graph";
  std::vector<bool> IsComputed(G.size());
  for (const Region &R : P.Regions) {
    if (R.Walks == Strategy::Cheaper || R.Tile.size() == 0)
      return formatv("region {0}: it has no strategy or no tile", R.Root).str();
    for (NodeId Id : R.nodes())
      IsComputed[Id] = true;
  }
  for (auto [Id, Where] : enumerate(P.Locations)) {
    if (Where.Slot >= P.SlotBytes.size())
      return formatv("node {0}: its temporary does not exist", Id).str();
    if (G[Id].Kind == Op::Store && !IsComputed[Id])
      return formatv("node {0}: no region does this store", Id).str();
  }
  return std::nullopt;
}

} // namespace

Error inspect(Stage After, const Function &F, const Options &Opts,
              const Graph &G, const Plan *P) {
  StringRef Name = StageNames[size_t(After)].Name;
  std::optional<std::string> Broken;
  if (Opts.CheckStages)
    Broken = findBrokenRule(G);
  if (Opts.CheckStages && P && !Broken)
    Broken = findBrokenRule(G, *P);
  if (is_contained(Opts.PrintAfter, After)) {
    std::string Text;
    raw_string_ostream OS(Text);
    OS << F.getName() << ", after " << Name << ":\n";
    SourceInfo Source(F);
    printGraph(G, &Source, OS);
    if (P)
      printPlan(*P, OS);
    Opts.Print(Text);
  }
  if (Broken)
    return errorAt(placeOf(F), "internal error in " + F.getName() + " after " +
                                   Name + ": " + *Broken);
  return Error::success();
}

} // namespace matlens
