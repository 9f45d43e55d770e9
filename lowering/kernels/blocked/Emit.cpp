// A large product, or one on a matrix unit, goes block by block, so that its
// buffers stay small and in the cache whatever its size:
//
//   for each block of the result
//     for each block of K
//       pack the operands
//       for each group of tiles, such as 2x2
//         for each k: load 2 + 2 tiles, and add 4 products to the sums
//         store the sums
//     compute the rest of the region from the sums

#include "lowering/emit/Tiled.h"
#include "lowering/emit/UnitEmitter.h"
#include "lowering/kernels/blocked/Packing.h"
#include "lowering/kernels/blocked/Workspace.h"

using namespace llvm;

namespace matlens {
namespace {

class BlockedProduct {
public:
  BlockedProduct(Emitter &E, const Region &R, const View &To)
      : E(E), B(E.B), R(R), To(To), Plan(*R.blocked()),
        Product(E.G[*R.Reducer]), Depth(E.G.depth(Product)),
        Step(Plan.Unit.Instruction),
        Code(Plan.Unit.On->MakeEmitter(B, Plan.Unit)), Space(E, R),
        FromStart(!Plan.Unit.On->hasOwnRegisters() &&
                  !E.G.startsFromZero(Product)),
        // The sum of -0 and a product is that product, even if it is -0.
        Nothing(Plan.Unit.On->hasOwnRegisters() || Product.start() ||
                        Product.Element->isIntegerTy()
                    ? Constant::getNullValue(Plan.Unit.Sum)
                    : ConstantFP::getNegativeZero(Plan.Unit.Sum)),
        Resumes(Depth.Count || Depth.Fixed > Space.K.Usual ||
                (Space.K.IsShort && Depth.Fixed > Space.K.Short) || FromStart ||
                !Nothing->isNullValue()) {}

  void emit() {
    {
      Builder::Scope Own = B.forNode(*R.Reducer);
      B.noteMacs(Product.Size, Depth);
    }
    Code->begin();
    B.forEachBlock(
        Product.Size.columns(), Space.N, [&](Index Column, Extent Columns) {
          B.forEachBlock(Product.Size.rows(), Space.M,
                         [&](Index Row, Extent Rows) {
                           emitBlock({Row, Column, Shape::of(Rows, Columns)});
                         });
        });
    Code->end();
    Space.release();
  }

private:
  void emitBlock(const Window &Block) {
    bool Buffer = Plan.hasBuffer(Role::Result);
    View Sums = Buffer ? Space.buffer(Role::Result)
                       : To.from(B, Block.Row, Block.Column);
    {
      Builder::Scope Own = B.forNode(*R.Reducer);
      Shape Padded = Shape::of(B.roundUp(Block.Size.rows(), Step.M),
                               B.roundUp(Block.Size.columns(), Step.N));
      if (FromStart)
        start(Block, Sums, Padded);
      else if (Resumes)
        emitFill(E, Sums, Padded, Nothing);
      B.forEachBlock(Depth, Space.K, [&](Index K, Extent Count) {
        Operand Left =
            prepareOperand(E, R, Space, Role::Left,
                           {Block.Row, K, Shape::of(Block.Size.rows(), Count)});
        Operand Right = prepareOperand(
            E, R, Space, Role::Right,
            {K, Block.Column, Shape::of(Count, Block.Size.columns())});
        Extent Steps = B.divideUp(Count, Step.K);
        B.forEachGroup(Padded, Plan.Group, {Step.M, Step.N},
                       [&](const Window &W) {
                         multiplyGroup(Left, Right, Sums, W, Steps);
                       });
        B.barrier();
      });
    }
    if (Buffer)
      finish(Block, Sums);
  }

  void start(const Window &Block, const View &Sums, Shape Padded) {
    if (!Block.Size.rows().isMultipleOf(Step.M))
      emitFill(E, Sums.from(B, B.last(Padded.rows(), Step.M), {}),
               Shape::of(Step.M, Padded.columns()), Nothing);
    Shape Piece = R.ReducerTransposed ? R.Tile.transposed() : R.Tile;
    B.forEachTile(Block.Size, Piece, [&](const Window &W) {
      Sums.store(B, W,
                 Tile(E, R, Role::Result, B.within(Block, W), R.Lanes)
                     .strips(*Product.start()));
    });
  }

  void multiplyGroup(const Operand &Left, const Operand &Right,
                     const View &Sums, const Window &W, Extent Steps) {
    unsigned Down = W.Size.Rows / Step.M, Across = W.Size.Columns / Step.N;
    SmallVector<View, 4> Corners;
    Values Tiles;
    for (unsigned I : seq(Down * Across)) {
      Corners.push_back(Sums.from(B, W.Row + I % Down * Step.M,
                                  W.Column + I / Down * Step.N));
      Tiles.push_back(Resumes ? Code->load(Role::Result, Corners[I])
                              : Code->zero());
    }
    Tiles = B.repeat(Steps, Step.K, Tiles, [&](Index K, Values SoFar) {
      Values Lefts;
      for (unsigned I : seq(Down))
        Lefts.push_back(load(Role::Left, Left.at(B, W.Row + I * Step.M, K)));
      for (unsigned J : seq(Across)) {
        Value *Factor =
            load(Role::Right, Right.at(B, K, W.Column + J * Step.N));
        for (auto [I, Own] : enumerate(Lefts))
          SoFar[J * Down + I] =
              Code->multiply(SoFar[J * Down + I], Own, Factor);
      }
      return SoFar;
    });
    Builder::Scope Own =
        B.forNode(Plan.hasBuffer(Role::Result) ? *R.Reducer : R.Root);
    for (auto [Tile, Corner] : zip(Tiles, Corners))
      Code->store(Tile, Corner);
  }

  /// A load that is read in place pays for it; for a buffer, the product does.
  Value *load(Role As, const View &At) {
    NodeId Leaf = R.unwidened(E.G, As);
    Builder::Scope Own = B.forNode(
        !Plan.hasBuffer(As) && E.P.Locations[Leaf].InPlace ? Leaf : *R.Reducer);
    return Code->load(As, At);
  }

  void finish(const Window &Block, const View &Sums) {
    auto AsRoot = [&](const Window &W) {
      return R.ReducerTransposed ? W.transposed() : W;
    };
    B.forEachTile(AsRoot(Block).Size, R.Tile, [&](const Window &Inner) {
      Window W = B.within(AsRoot(Block), Inner);
      View Own = Sums.from(B, AsRoot(Inner).Row, AsRoot(Inner).Column);
      To.store(B, W, Tile(E, R, Role::Result, W, R.Lanes).resultFrom(Own));
    });
  }

  Emitter &E;
  Builder &B;
  const Region &R;
  const View &To;
  const Blocked &Plan;
  const Node &Product;
  Extent Depth;
  TileSize Step;
  std::unique_ptr<UnitEmitter> Code;
  Workspace Space;
  /// The sums begin with the product's start, or else with Nothing.
  bool FromStart;
  Constant *Nothing;
  /// The sums wait in memory between blocks of K.
  bool Resumes;
};

} // namespace

void Blocked::emit(Emitter &E, const Region &R) {
  auto EmitBlocks = [&] {
    emitToMemory(E, R,
                 [&](const View &To) { BlockedProduct(E, R, To).emit(); });
  };
  const std::optional<Unpacked> &IfThin = R.blocked()->IfThin;
  if (!IfThin)
    return EmitBlocks();
  Values AreThin;
  for (auto [Size, Limit] : IfThin->limits(E.G, R))
    AreThin.push_back(
        E.B.untagged().CreateICmpULE(Size.Count, E.B.getInt64(Limit)));
  Region Thin = IfThin->regionFor(R);
  E.B.either(
      E.B.untagged().CreateOr(AreThin),
      [&] {
        std::visit([&](const auto &Kernel) { Kernel.emit(E, Thin); },
                   IfThin->Kernel);
      },
      EmitBlocks);
}

} // namespace matlens
