#include "analyzer/speed/timing/Search.h"

#include "lowering/schedule/Tuning.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace matlens {
namespace {

/// A smaller gain may be noise, and is not worth overruling the planner.
constexpr double LeastGain = 0.03;
/// A taller tile leaves too few registers for its columns.
constexpr unsigned MaxStrips = 8;
constexpr unsigned UsualDepth = 4, MaxUnrolledDepth = 64;

/// The step that cuts \p Size into as few parts as \p Most does, but even ones.
unsigned evenStep(unsigned Size, unsigned Most) {
  return divideCeil(Size, divideCeil(Size, Most));
}

/// For each height in registers, the widest tiles that leave room for a column
/// of the left operand and an element of the right.
std::vector<Shape> shapesFor(unsigned Rows, unsigned Columns, unsigned Lanes,
                             unsigned Registers) {
  std::vector<Shape> Shapes;
  unsigned AllStrips = divideCeil(Rows, Lanes);
  for (unsigned Strips : seq_inclusive(1U, std::min(AllStrips, MaxStrips))) {
    unsigned Widest = std::clamp((Registers - 1) / Strips, 2U, Columns + 1) - 1;
    if (Strips != evenStep(AllStrips, Strips))
      continue;
    for (unsigned Width : {Widest, evenStep(Columns, Widest),
                           evenStep(Columns, divideCeil(Widest, 2))})
      if (Shape Tile{std::min(Rows, Strips * Lanes), Width};
          !is_contained(Shapes, Tile))
        Shapes.push_back(Tile);
  }
  return Shapes;
}

class Contest {
public:
  Contest(const TunedProduct &Entry, const Tuning &Others, TimeTunings Time)
      : Entry(Entry), Others(Others), Time(Time) {}

  /// The best so far is timed again, since only figures of one run compare.
  void challenge(std::vector<std::optional<TileSize>> Tiles) {
    if (Best)
      Tiles.insert(Tiles.begin(), Best->Tile);
    std::vector<Tuning> Field(Tiles.size() + 1, Others);
    for (auto [Own, Tile] : zip(drop_begin(Field), Tiles)) {
      Own.push_back(Entry);
      Own.back().Tile = Tile;
    }
    std::vector<double> Times = Time(Field);
    Out.Tried += Tiles.size() - Best.has_value();
    Out.OldNanoseconds = Times[0];
    Out.NewNanoseconds = 0;
    for (auto [Own, Taken] : drop_begin(zip(Field, Times)))
      if (Taken > 0 && (Out.NewNanoseconds == 0 || Taken < Out.NewNanoseconds))
        std::tie(Best, Out.NewNanoseconds) = std::pair(Own.back(), Taken);
  }

  bool pays() const {
    return Out.NewNanoseconds > 0 &&
           Out.NewNanoseconds < Out.OldNanoseconds * (1 - LeastGain);
  }

  std::optional<TunedProduct> Best;
  report::Tuned Out;

private:
  const TunedProduct &Entry;
  const Tuning &Others;
  TimeTunings Time;
};

} // namespace

std::vector<TileChoices> findTileChoices(const PlannedFunction &Planned) {
  const Graph &G = Planned.Expressions;
  const Machine &Cpu = Planned.Chosen.Cpu;
  std::vector<TileChoices> All;
  for (const Region &R : Planned.Chosen.Regions) {
    if (!R.Reducer || G[*R.Reducer].Kind != Op::Multiply ||
        hasUnit(Planned.Chosen.targetOf(R)))
      continue;
    const Node &Product = G[*R.Reducer];
    TileChoices Own{tuningKey(G, *R.Reducer, Cpu)};
    unsigned Depth = G.depth(Product).Fixed;
    // The registers of a single row lie along it.
    bool IsOneRow = Product.Size.rows().is(1);
    Shape Size = IsOneRow ? Product.Size.transposed() : Product.Size;
    for (Shape Tile : shapesFor(Size.Rows, Size.Columns,
                                Cpu.lanes(Product.Element), Cpu.Registers)) {
      Tile = G.asWritten(IsOneRow ? Tile.transposed() : Tile, Product);
      Own.Tiles.push_back(
          {Tile.Rows, Tile.Columns, std::min(Depth, UsualDepth)});
    }
    for (unsigned Step : {1U, 2U, 8U})
      if (Step < Depth)
        Own.Depths.push_back(Step);
    if (Depth > UsualDepth && Depth <= MaxUnrolledDepth)
      Own.Depths.push_back(Depth);
    All.push_back(std::move(Own));
  }
  return All;
}

std::vector<report::Tuned> searchTiles(ArrayRef<TileChoices> Products,
                                       TimeTunings Time) {
  Tuning Chosen;
  std::vector<report::Tuned> Results;
  for (const TileChoices &Product : Products) {
    Contest Race(Product.Entry, Chosen, Time);
    Race.challenge({Product.Tiles.begin(), Product.Tiles.end()});
    if (!Race.Best || Race.Out.OldNanoseconds == 0)
      continue;
    // No tile at all stands for target `vector`.
    std::vector<std::optional<TileSize>> Next(1);
    TileSize Tile = *Race.Best->Tile;
    for (unsigned Depth : Product.Depths)
      if (uint64_t{Tile.M} * Tile.N * Depth <= MaxTileVolume)
        Next.emplace_back(TileSize{Tile.M, Tile.N, Depth});
    Race.challenge(Next);
    // The fastest of many was in part the luckiest, so it has to win again.
    if (Race.pays())
      Race.challenge({});

    report::Tuned &Out = Results.emplace_back(Race.Out);
    Out.Cpu = Product.Entry.Cpu;
    Out.VectorBits = Product.Entry.VectorBits;
    Out.Product = Product.Entry.Product;
    if (Race.pays()) {
      Out.Choice = spellChoice(*Race.Best);
      Chosen.push_back(*Race.Best);
    } else {
      Out.NewNanoseconds = Out.OldNanoseconds;
    }
  }
  return Results;
}

} // namespace matlens
