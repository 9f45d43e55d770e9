#include "lowering/plan/Steps.h"

#include "lowering/graph/Operations.h"
#include "lowering/plan/Cost.h"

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
/// A loop transposes square blocks of at most this size.
constexpr unsigned MaxTransposeLanes = 8;

/// A matrix unit takes this many rows and columns of a result, and bytes of K,
/// at a time. Three such blocks fit a second-level cache.
constexpr unsigned UnitBlockSide = 128, UnitBlockDepthBytes = 1024;

Shape clamp(Shape Tile, Shape Space) {
  return {std::min(Tile.Rows, Space.Rows),
          std::min(Tile.Columns, Space.Columns)};
}

bool transposesIn(const Graph &G, const Region &R, Role As) {
  auto Moves = [&](NodeId Id) {
    return G[Id].Kind == Op::Transpose && !G[Id].Size.isLine();
  };
  return (As == Role::Result && Moves(R.Root)) ||
         any_of(R.Fused, [&](std::pair<NodeId, Role> Step) {
           return Step.second == As && Moves(Step.first);
         });
}

void blockProduct(const Graph &G, const Options &Opts, const Plan &P,
                  Region &R) {
  const Node &Product = G[*R.Product];
  bool OneRow = Product.Size.Rows == 1;
  Kernel K = kernelOf(G, *R.Product, P.Cpu,
                      OneRow ? !transposesIn(G, R, Role::Right)
                             : transposesIn(G, R, Role::Left));
  R.Depth = R.DepthStep = K.K;
  R.Dot = Product.Size.size() == 1 && Product.mayReorder() &&
          isCheaperAsDot(G, *R.Product, P.Cpu);
  if (P.Unrolled[R.Root])
    return;

  Shape Tile = R.Goal == Target::Tiles
                   ? bestTile(K, P.Cpu)
                   : Shape{std::min(K.M, StripsPerColumn * K.Lanes), 1};
  unsigned Strips = divideCeil(Tile.Rows, K.Lanes);
  unsigned PerStep = Strips * Tile.Columns + Strips + Tile.Columns;
  unsigned StepSize = R.Dot ? K.Lanes : 1;
  if (divideCeil(K.K, StepSize) * uint64_t{PerStep} > MaxUnrolledTileOperations)
    R.DepthStep = LoopDepthStep * StepSize;
  if (OneRow)
    Tile = Tile.transposed();
  if (auto Given = Opts.tileFor(Target::Tiles);
      Given && R.Goal == Target::Tiles) {
    Tile = clamp(G.asWritten({Given->M, Given->N}), Product.Size);
    R.DepthStep = Given->K;
  }
  R.DepthStep = std::min(R.DepthStep, K.K);
  R.Tile = R.ProductTurned ? Tile.transposed() : Tile;
}

/// Whether the region can run over one long column instead of many short ones.
bool canFlatten(const Graph &G, const Region &R) {
  auto Allows = [&](NodeId Id) {
    const Node &N = G[Id];
    if (N.Kind == Op::Load || N.Kind == Op::Store)
      return accessOf(N).Contiguous;
    return N.Kind != Op::Transpose;
  };
  return !R.Blocked && all_of(R.nodes(), Allows) &&
         all_of(R.Reads, [&](const Read &Leaf) {
           return G[Leaf.Leaf].Kind != Op::Load || Leaf.Flat ||
                  Allows(Leaf.Leaf);
         });
}

void blockLoop(const Graph &G, Region &R) {
  if (canFlatten(G, R))
    R.Space = R.Space.flat();
  unsigned Elements = StripsPerIteration * R.Lanes;
  if (transposesIn(G, R, Role::Result)) {
    R.Lanes = std::min(R.Lanes, MaxTransposeLanes);
    R.Tile = {R.Lanes, R.Lanes};
  } else if (R.Space.Rows == 1) {
    R.Tile = {1, Elements};
  } else {
    unsigned Rows = std::min(R.Space.Rows, Elements);
    R.Tile = {Rows, StripsPerIteration / divideCeil(Rows, R.Lanes)};
  }
  R.Tile = clamp(R.Tile, R.Space);
}

void blockOnUnit(const Graph &G, const Options &Opts, const UnitChoice &Unit,
                 Region &R) {
  const Node &Product = G[*R.Product];
  auto [M, N, K] = Unit.Instruction;
  Shape Group{2 * M, 2 * N};
  if (auto Given = Opts.tileFor(Target::Amx); Given && Unit.On == Target::Amx)
    Group = G.asWritten({Given->M, Given->N});
  auto Cut = [](unsigned Size, unsigned Step, unsigned Limit,
                unsigned Whole) -> unsigned {
    return std::min(alignTo(Size, Step), alignTo(Limit, Whole));
  };
  unsigned Bytes =
      temporaryElementBytes(Unit.operandType(Product.Element->getContext()));
  R.Depth = G.depth(Product).Fixed;
  R.DepthStep = K;
  TileSize Block{Cut(Product.Size.Rows, M, UnitBlockSide, Group.Rows),
                 Cut(Product.Size.Columns, N, UnitBlockSide, Group.Columns),
                 Cut(R.Depth, K, UnitBlockDepthBytes / Bytes, K)};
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
    R.Streams = P.Cpu.Subgroup != 0;
    if (R.Product && P.Units.contains(*R.Product))
      blockOnUnit(G, Opts, P.Units.at(*R.Product), R);
    else if (R.Product)
      blockProduct(G, Opts, P, R);
    else if (R.Streams || (!P.Unrolled[R.Root] && Root.Kind != Op::Output &&
                           countStrips(R.Space, R.Lanes) > Limit))
      blockLoop(G, R);
  }
}

} // namespace matlens
