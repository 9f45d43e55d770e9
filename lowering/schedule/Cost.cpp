#include "lowering/schedule/Cost.h"

#include "lowering/graph/Operations.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace matlens {
namespace {

/// Scalar operations that enter a tile, and that compare two address ranges.
constexpr double TileOverhead = 6;
constexpr double CheckOverhead = 6;
/// A core looks far enough ahead to hide the latency of this many steps.
constexpr double OverlappedSteps = 24;

struct Work {
  double Arithmetic = 0, Loads = 0, Stores = 0, Shuffles = 0, Scalar = 0;

  double total() const {
    return Arithmetic + Loads + Stores + Shuffles + Scalar;
  }
  /// When the busiest unit sets the pace, as in a long loop.
  double overlapped(const Throughput &T) const {
    return std::max({Arithmetic / T.Arithmetic, Loads / T.Loads,
                     Stores / T.Stores, Shuffles / T.Shuffles,
                     (Arithmetic + Shuffles) / T.Vector, total() / T.Issue});
  }
  /// When each step waits for the one before.
  double inSequence(const Throughput &T) const {
    return Arithmetic / T.Arithmetic + Loads / T.Loads + Stores / T.Stores +
           Shuffles / T.Shuffles + Scalar / T.Issue;
  }
};

double shufflesToTranspose(unsigned Strips, unsigned Lanes) {
  return double(Strips) * Log2_32(Lanes);
}

/// How a tile's sums lie in registers.
struct Sums {
  /// In each column, and then for the rows that are left.
  unsigned Strips, Groups;
  unsigned RaggedRows;

  Sums(const Microkernel &K, Blocking B)
      : Strips(divideCeil(B.Tile.Rows, K.Lanes)), Groups(0),
        RaggedRows(B.Tile.Rows % K.Lanes) {
    if (B.ColumnsPerRegister > 1 && RaggedRows != 0 && B.Tile.Columns > 1) {
      --Strips;
      Groups = divideCeil(B.Tile.Columns, B.ColumnsPerRegister);
    }
  }
};

/// What each k costs a tile whose operands lie in memory.
Work stepOf(const Microkernel &K, Blocking B) {
  Sums L(K, B);
  double Columns = B.Tile.Columns;
  Work Step{.Arithmetic =
                (L.Strips * Columns + L.Groups) * (K.Contracts ? 1 : 2),
            .Loads = L.Strips + (L.Strips ? Columns : 0)};
  if (K.Transposes) {
    Step.Loads += L.Strips;
    Step.Shuffles += shufflesToTranspose(L.Strips, K.Lanes);
  }
  if (L.Groups == 0) {
    // Without a mask, a strip of odd width is loaded in parts.
    double Parts = K.Masks ? 0 : std::max(popcount(L.RaggedRows), 1) - 1;
    Step.Loads += Parts;
    Step.Shuffles += Parts;
    return Step;
  }
  // Columns that are too long to load together are gathered piece by piece.
  unsigned Together = std::min(B.ColumnsPerRegister, B.Tile.Columns);
  bool Gathers = K.K * Together > 2 * K.Lanes;
  double Pieces = Gathers
                      ? Columns / std::min(K.Lanes / Together, LoopDepthStep)
                      : Columns / K.Lanes;
  bool HasIndices = !isPowerOf2_32(L.RaggedRows) || L.RaggedRows > 4;
  Step.Loads += 1 + HasIndices + Pieces;
  Step.Shuffles +=
      L.Groups + !isPowerOf2_32(L.RaggedRows) + (Gathers ? Pieces : 0);
  return Step;
}

double tileCycles(const Microkernel &K, Blocking B, const Throughput &T) {
  Work Step = stepOf(K, B);
  // A short sum overlaps with the code around it.
  double Waits = T.SumLatency * std::min(1.0, double(K.K) / OverlappedSteps);
  // Of two tiles that keep the units equally busy, take the one with less work.
  double PerStep = std::max(Step.overlapped(T), Waits) + Step.total() / 32;
  // The multiplies wait for a transpose, so only half of it is hidden.
  if (K.Transposes && K.N > 1)
    PerStep += Step.Shuffles / T.Shuffles / 2;
  Sums L(K, B);
  double Columns = B.Tile.Columns;
  Work Ends{.Stores = L.Strips * Columns + L.Groups, .Scalar = TileOverhead};
  if (L.Groups != 0 && K.M > K.Lanes)
    Ends.Stores += Ends.Shuffles = Columns - L.Groups;
  return K.K * PerStep + Ends.inSequence(T);
}

double productCycles(const Microkernel &K, Blocking B, const Throughput &T) {
  auto Cuts = [](unsigned Size, unsigned Step) {
    return std::array{std::pair{Step, Size / Step}, std::pair{Size % Step, 1U}};
  };
  double Cycles = 0;
  for (auto [Rows, Down] : Cuts(K.M, B.Tile.Rows))
    for (auto [Columns, Across] : Cuts(K.N, B.Tile.Columns))
      if (Rows != 0 && Columns != 0)
        Cycles += tileCycles(K, {{Rows, Columns}, B.ColumnsPerRegister}, T) *
                  Down * Across;
  return Cycles;
}

unsigned registersFor(const Microkernel &K, Blocking B) {
  Sums L(K, B);
  unsigned Left = L.Strips * (K.Transposes ? LoopDepthStep : 1);
  // Besides the sums and the left strips: a broadcast, and an unfused product.
  // A group keeps its part of the right operand, and they all share two more.
  return L.Strips * B.Tile.Columns + Left + (K.Contracts ? 1 : 2) +
         (L.Groups ? 2 * L.Groups + 2 : 0);
}

void addProduct(const Graph &G, const Plan &P, const Region &R, Work &W) {
  Microkernel K = kernelOf(G, *R.Product, P.Cpu, false);
  Shape Tile = R.productTile();
  if (G[*R.Product].Size.Rows == 1)
    Tile = Tile.transposed();
  double Steps = R.Dot ? divideCeil(K.K, K.Lanes) : K.K;
  Sums L(K, {{K.M, K.N}, R.ColumnsPerRegister});
  W.Arithmetic +=
      (double(L.Strips) * K.N + L.Groups) * Steps * (K.Contracts ? 1 : 2);
  W.Shuffles += L.Groups * Steps;

  double LeftReads =
      (L.Strips + (L.Groups != 0)) * Steps * divideCeil(K.N, Tile.Columns);
  double Broadcasts = L.Strips ? K.N * Steps * divideCeil(K.M, Tile.Rows) : 0;
  for (const Read &Operand : R.Reads) {
    bool InRegisters = P.readsRegisters(G, R, Operand);
    if (Operand.As == Role::Left && !InRegisters)
      W.Loads += LeftReads;
    // Unrolled code goes by column, and reloads for each what had to be
    // spilled.
    if (Operand.As == Role::Left && InRegisters && LeftReads > P.Cpu.Registers)
      W.Loads += (LeftReads - P.Cpu.Registers) * (K.N - 1);
    if (Operand.As == Role::Right)
      (InRegisters ? W.Shuffles : W.Loads) += Broadcasts;
  }
  for (auto [Id, As] : R.Fused)
    if (As == Role::Left && G[Id].Kind == Op::Transpose && L.Strips)
      W.Shuffles += shufflesToTranspose(LeftReads, K.Lanes);
}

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
  if (R.Product)
    addProduct(G, P, R, W);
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
std::vector<double> countSpills(const Graph &G, const Plan &P) {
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
    unsigned Peak = Live + Own - (R.Product ? 0 : Dying[Index]);
    unsigned Excess = Peak - std::min(Peak, P.Cpu.Registers);
    Spills.push_back(G[R.Root].hasResult() || R.Product ? std::min(Excess, Own)
                                                        : 0);
    Live -= Dying[Index];
    if (P.Locations[R.Root].InRegisters && LastReader[R.Root] > Index) {
      Live += Own;
      Dying[LastReader[R.Root]] += Own;
    }
  }
  return Spills;
}

} // namespace

Microkernel kernelOf(const Graph &G, NodeId Product, const Machine &Cpu,
                     bool Transposes) {
  const Node &N = G[Product];
  Shape Size = N.Size.Rows == 1 ? N.Size.transposed() : N.Size;
  return {Size.rows().planned(),
          Size.columns().planned(),
          G.depth(N).planned(),
          Cpu.lanes(N.Element),
          N.Flags.allowContract(),
          Transposes,
          Cpu.masks(N.Element, /*Stores=*/false),
          N.Kind == Op::Multiply && N.Size.Rows > 1 && !N.Size.RowCount &&
              Cpu.permutes(N.Element)};
}

Blocking bestBlocking(const Microkernel &K, const Machine &Cpu) {
  Blocking Best{{std::min(K.M, K.Lanes), 1}};
  double Fewest = productCycles(K, Best, Cpu.PerCycle);
  unsigned Ragged = K.M % K.Lanes;
  unsigned Most = K.Groups && Ragged ? std::min(K.N, K.Lanes / Ragged) : 1;
  for (unsigned Together : seq_inclusive(1U, Most))
    for (unsigned Strips :
         seq_inclusive(1U, std::min(divideCeil(K.M, K.Lanes), Cpu.Registers)))
      for (unsigned Columns : seq_inclusive(
               Together,
               std::max(Together, std::min(K.N, Cpu.Registers * Together)))) {
        Blocking B{{std::min(K.M, Strips * K.Lanes), Columns}, Together};
        if (registersFor(K, B) > Cpu.Registers)
          break;
        if (double Cycles = productCycles(K, B, Cpu.PerCycle); Cycles < Fewest)
          std::tie(Best, Fewest) = std::pair(B, Cycles);
      }
  return Best;
}

bool isCheaperPacked(const Graph &G, NodeId Product, const Machine &Cpu) {
  auto Cycles = [&](bool Transposes) {
    Microkernel K = kernelOf(G, Product, Cpu, Transposes);
    return productCycles(K, bestBlocking(K, Cpu), Cpu.PerCycle);
  };
  const Node &Left = G.operand(G[Product], 0);
  unsigned Lanes = Cpu.lanes(Left.Element);
  double Strips = countStrips(Left.Size, Lanes);
  Work Packing{.Loads = Strips,
               .Stores = Strips,
               .Shuffles = shufflesToTranspose(Strips, Lanes)};
  return !Left.Size.isLine() &&
         Cycles(false) + Packing.overlapped(Cpu.PerCycle) < Cycles(true);
}

bool isCheaperAsDot(const Graph &G, NodeId Product, const Machine &Cpu) {
  Microkernel K = kernelOf(G, Product, Cpu, false);
  const Throughput &T = Cpu.PerCycle;
  unsigned Lanes = std::min(K.Lanes, K.K);
  double InOrder = K.K * T.SumLatency;
  double Across = (divideCeil(K.K, Lanes) + Log2_32_Ceil(Lanes)) * T.SumLatency;
  // A row with gaps is gathered element by element.
  const Node &Left = G.operand(G[Product], 0);
  if (Left.Kind == Op::Load && !accessOf(Left).Contiguous)
    Across += K.K / T.Shuffles;
  return Across < InOrder;
}

double tiledCycles(const Graph &G, NodeId Product, const Machine &Cpu) {
  Microkernel K = kernelOf(G, Product, Cpu, false);
  return productCycles(K, bestBlocking(K, Cpu), Cpu.PerCycle);
}

double amxCycles(const Graph &G, NodeId Product, const UnitChoice &Unit,
                 const Machine &Cpu) {
  Shape Size = G[Product].Size;
  double Down = divideCeil(Size.Rows, Unit.Instruction.M);
  double Across = divideCeil(Size.Columns, Unit.Instruction.N);
  double Deep = divideCeil(G.depth(G[Product]).Fixed, Unit.Instruction.K);
  // A tile has 16 rows, each of which is packed or finished on its own.
  Work Around{
      .Loads = 16 * (Deep * (Down * Unit.Interleave + Across) + Down * Across),
      .Stores = 16 * (Deep * (Down + Across) + Down * Across),
      .Shuffles = 16 * Deep * Down * (Unit.Interleave - 1)};
  return AmxCycles::Configure + Around.inSequence(Cpu.PerCycle) +
         Down * Across * (Deep * AmxCycles::Multiply + AmxCycles::Store);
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
