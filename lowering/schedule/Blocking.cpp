#include "lowering/schedule/Steps.h"

#include "lowering/graph/Operations.h"
#include "lowering/schedule/Cost.h"
#include "lowering/schedule/Tuning.h"

#include "llvm/IR/Type.h"

using namespace llvm;

namespace matlens {
namespace {

/// Registers that one iteration of an elementwise loop fills.
constexpr unsigned StripsPerIteration = 4;
/// Registers of one column that a looped `vector` product keeps.
constexpr unsigned StripsPerColumn = 8;
/// A tile whose whole sum takes no more operations than this has no k loop.
constexpr unsigned MaxUnrolledTileOperations = 256;
/// Registers that sums across lanes keep, so that none waits for itself.
constexpr unsigned SumsAcrossLanes = 4;

/// Rows of a tile that lie apart in memory.
constexpr unsigned MaxScatteredRows = 128;

/// A matrix unit takes this many rows and columns of a result, and bytes of K,
/// at a time. Three such blocks fit a second-level cache.
constexpr unsigned UnitBlockSide = 128, UnitBlockDepthBytes = 1024;

/// The same in vector registers: the packed operand and the sums take about 128
/// KiB each.
constexpr unsigned VectorBlockRowBytes = 512, VectorBlockSide = 256;

Shape clamp(Shape Tile, Shape Space) {
  return {std::min(Tile.Rows, Space.rows().planned()),
          std::min(Tile.Columns, Space.columns().planned())};
}

/// Whether the region can run over one long column instead of many short ones.
bool canFlatten(const Graph &G, const Region &R) {
  auto Allows = [&](NodeId Id) {
    const Node &N = G[Id];
    if (N.Kind == Op::Load || N.Kind == Op::Store)
      return accessOf(N).Contiguous;
    return N.Kind != Op::Transpose;
  };
  return !R.Blocked && Allows(R.Root) &&
         all_of(R.Fused,
                [&](std::pair<NodeId, Role> Step) {
                  return Step.second != Role::Result || Allows(Step.first);
                }) &&
         all_of(R.Reads, [&](const Read &Leaf) {
           return Leaf.As != Role::Result || G[Leaf.Leaf].Kind != Op::Load ||
                  Leaf.Flat || Allows(Leaf.Leaf);
         });
}

bool sumsAcrossLanes(const Graph &G, const Plan &P, const Region &R) {
  const Node &Product = G[*R.Product];
  if (!Product.Size.columns().is(1) || P.Cpu.Subgroup ||
      !(Product.Kind == Op::Fold ? Product.Reduction : Product.mayReorder()))
    return false;
  if (Product.Size.rows().is(1))
    return isCheaperAsDot(G, *R.Product, P.Cpu);
  return R.transposes(G, Role::Left) &&
         G.depth(Product).planned() >= P.Lanes[*R.Product];
}

/// The ragged part of K comes before the loop, with one whole step if the sums
/// have nothing to start from. Across lanes it comes after, and a step is whole
/// registers.
void divideDepth(const Graph &G, const Plan &P, Region &R, unsigned Step) {
  const Node &Product = G[*R.Product];
  unsigned Lanes = P.Lanes[*R.Product];
  if (R.Dot && Step < R.Depth)
    Step = std::max(Step / Lanes, 1U) * Lanes;
  R.DepthStep = std::min(Step, R.Depth);
  R.DepthHead =
      R.Dot ? 0 : R.Depth % R.DepthStep + (Product.start() ? 0 : R.DepthStep);
}

/// What LLVM spills goes to the user's frame, which a raised product may grow
/// by little. This shortens the tile and the step where spills would be many.
void keepSpillsFew(const Graph &G, const Microkernel &K, unsigned Strips,
                   const Machine &Cpu, Shape &Tile, Region &R) {
  const Node &Product = G[*R.Product], &Root = G[R.Root];
  unsigned &Step = R.DepthStep;
  // Without FMA, all multiplies of a step may come before its sums.
  if (Product.Kind == Op::Multiply && K.N > 1 && !K.Contracts &&
      Step == LoopDepthStep &&
      Tile.Rows * Tile.Columns > K.Lanes * Cpu.Registers / 2)
    Step /= 2;
  // A scattered result has an address for each row.
  if (K.N == 1 && Root.Kind == Op::Store &&
      G.operand(Root, 0).Size.rows().is(1) && !accessOf(Root).Contiguous)
    Tile.Rows = std::min(Tile.Rows, K.K <= 2 * LoopDepthStep
                                        ? K.Lanes
                                        : std::max(K.Lanes, MaxScatteredRows));
  if (R.Dot || G.depth(Product).Count || Tile == Shape{K.M, K.N})
    return;
  // One operand stays the same from tile to tile. What a tile loads of it
  // outside its loop over k moves in front of the loop over tiles. x86
  // multiplies bytes as two halves, and keeps both besides the whole.
  unsigned PerStep = std::max(Strips, Tile.Columns) *
                     (Product.Element->isIntegerTy(8) ? 3 : 1);
  auto OutsideLoop = [&] { return K.K / Step < 2 ? K.K : K.K % Step; };
  while (Step > 1 && OutsideLoop() * PerStep > Cpu.Registers)
    Step = std::min(Step / 2, LoopDepthStep);
}

void blockProduct(const Graph &G, const Options &Opts, const Plan &P,
                  Region &R) {
  const Node &Product = G[*R.Product];
  bool OneRow = Product.Size.Rows == 1;
  Microkernel K = kernelOf(G, *R.Product, P.Cpu,
                           OneRow ? !R.transposes(G, Role::Right)
                                  : R.transposes(G, Role::Left));
  R.Depth = G.depth(Product).Fixed;
  R.Dot = sumsAcrossLanes(G, P, R);
  divideDepth(G, P, R, R.Depth);
  if (P.Unrolled[R.Root])
    return;

  // All that a tile transposes is in registers at once, or else in the frame.
  unsigned Most = Product.Raised && K.Transposes ? 1 : StripsPerColumn;
  Blocking Best{{std::min(K.M, Most * K.Lanes), 1}};
  if (R.Dot)
    Best.Tile = {std::min(Product.Size.Rows, SumsAcrossLanes), 1};
  else if (R.Goal == Target::Tiles)
    Best = bestBlocking(K, P.Cpu);
  auto [Tile, Together] = Best;
  if (Product.Raised && K.Transposes && K.N == 1 && !R.Dot &&
      Tile.Rows > StripsPerIteration * K.Lanes)
    Tile.Rows = K.Lanes;
  unsigned Strips = R.Dot ? Tile.Rows : divideCeil(Tile.Rows, K.Lanes);
  unsigned PerStep = Strips * Tile.Columns + Strips + Tile.Columns;
  if (divideCeil(K.K, R.Dot ? K.Lanes : 1) * uint64_t{PerStep} >
      MaxUnrolledTileOperations)
    R.DepthStep = R.Dot ? SumsAcrossLanes / Tile.Rows * K.Lanes : LoopDepthStep;
  // In straight code LLVM would mix the tiles up, and spill what they share.
  if (!R.Dot && R.Goal == Target::Tiles && Tile != Shape{K.M, K.N} &&
      K.K >= 2 * LoopDepthStep)
    R.DepthStep = K.K >= 3 * LoopDepthStep || K.Transposes ? LoopDepthStep
                                                           : LoopDepthStep / 2;
  // Rows that lie far apart may share a cache set, so each is read a whole
  // register at a time.
  bool Streams = !R.Dot && R.Goal == Target::Tiles && K.N == 1 &&
                 K.K > MaxUnrolledTileOperations;
  if (Streams && K.Transposes) {
    Tile.Rows = std::min(K.M, K.Lanes);
    R.DepthStep = std::clamp(K.Lanes, LoopDepthStep, 16U);
  } else if (Streams && K.Lanes > 1) {
    // The longer a run of each column, the better the core prefetches.
    Tile.Rows = std::min(K.M, K.Lanes * P.Cpu.Registers / 2);
  }
  if (Product.Raised)
    keepSpillsFew(G, K, Strips, P.Cpu, Tile, R);
  if (OneRow)
    Tile = Tile.transposed();
  if (auto Given = givenTile(G, *R.Product, Opts, P.Cpu);
      Given && R.Goal == Target::Tiles) {
    Tile = clamp(G.asWritten({Given->M, Given->N}, Product), Product.Size);
    R.DepthStep = Given->K;
    if (Tile.Rows % K.Lanes != 0 && Tile.Rows != K.M)
      Together = 1;
  }
  divideDepth(G, P, R, R.DepthStep);
  R.Tile = R.ProductTransposed ? Tile.transposed() : Tile;
  R.ColumnsPerRegister = Together;
  if (Together > 1 && K.M < K.Lanes && Tile.Rows == K.M && R.Lanes == K.Lanes &&
      canFlatten(G, R)) {
    R.FlatRows = K.M;
    R.Space = R.Space.flat();
    R.Tile = R.Tile.flat();
  }
}

void blockLoop(const Graph &G, Region &R) {
  if (canFlatten(G, R))
    R.Space = R.Space.flat();
  unsigned Elements = StripsPerIteration * R.Lanes;
  if (R.transposes(G, Role::Result)) {
    R.Lanes = std::min(R.Lanes, MaxTransposeLanes);
    R.Tile = {R.Lanes, R.Lanes};
  } else if (R.Space.Rows == 1) {
    R.Tile = {1, Elements};
  } else {
    unsigned Rows = std::min(R.Space.rows().planned(), Elements);
    R.Tile = {Rows, StripsPerIteration / divideCeil(Rows, R.Lanes)};
  }
  R.Tile = clamp(R.Tile, R.Space);
}

void blockOnUnit(const Graph &G, const Options &Opts, const Plan &P,
                 Region &R) {
  const Node &Product = G[*R.Product];
  const UnitChoice &Unit = P.Units.at(*R.Product);
  auto [M, N, K] = Unit.Instruction;
  Shape Group{2 * M, 2 * N};
  TileSize Limit{UnitBlockSide, UnitBlockSide,
                 UnitBlockDepthBytes /
                     unsigned(temporaryElementBytes(Unit.Operand))};
  if (auto Given = Opts.tileFor(Target::Amx); Given && Unit.On == Target::Amx)
    Group = G.asWritten({Given->M, Given->N}, Product);
  if (!hasUnit(Unit.On)) {
    Microkernel Padded = kernelOf(G, *R.Product, P.Cpu, false);
    Padded.M = alignTo(Padded.M, Padded.Lanes = M);
    Group = bestBlocking(Padded, P.Cpu).Tile;
    Limit = {VectorBlockRowBytes / unsigned(temporaryElementBytes(Unit.Sum)),
             VectorBlockSide, VectorBlockSide * K};
    // The right operand needs a buffer as well.
    if (G.operand(Product, 1).Kind != Op::Load)
      Limit.K /= 2;
  }
  auto Cut = [](Extent Size, unsigned Step, unsigned Limit,
                unsigned Whole) -> unsigned {
    return std::min(alignTo(Size.planned(), Step), alignTo(Limit, Whole));
  };
  R.Depth = G.depth(Product).Fixed;
  R.DepthStep = K;
  TileSize Block{Cut(Product.Size.rows(), M, Limit.M, Group.Rows),
                 Cut(Product.Size.columns(), N, Limit.N, Group.Columns),
                 Cut(G.depth(Product), K, Limit.K, K)};
  R.Blocked = {Block, Unit, clamp(Group, {Block.M, Block.N})};
  R.Goal = Unit.On;
  R.Streams = true;
  blockLoop(G, R);
}

} // namespace

void chooseBlocking(const Graph &G, const Options &Opts, Plan &P) {
  for (Region &R : P.Regions) {
    const Node &Root = G[R.Root];
    bool WalksOperand = Root.Kind == Op::Reduce || Root.Kind == Op::Reinterpret;
    NodeId Walked = WalksOperand ? Root.Operands[0] : R.Root;
    R.Space = R.Tile = G[Walked].Size;
    R.Lanes = P.Lanes[Walked];
    for (auto [Id, As] : R.Fused)
      if (As == Role::Result)
        R.Lanes = std::min(R.Lanes, P.Lanes[Id]);

    unsigned Limit =
        R.Goal == Target::Vector ? MaxUnrolledRegisters : P.Cpu.Registers;
    R.Streams = P.Cpu.Subgroup != 0 || R.Space.isDynamic();
    if (R.Product && P.Units.contains(*R.Product))
      blockOnUnit(G, Opts, P, R);
    else if (R.Product)
      blockProduct(G, Opts, P, R);
    else if (R.Streams || (!P.Unrolled[R.Root] && Root.Kind != Op::Output &&
                           countStrips(R.Space, R.Lanes) > Limit))
      blockLoop(G, R);
  }
}

} // namespace matlens
