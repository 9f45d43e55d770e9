// With an interleave of 2, a 3x3 block of the left operand is packed like this,
// for a unit whose tile is 4x4:
//
//   a00 a01 a02        column 0:  a00 a01  a10 a11  a20 a21  0 0
//   a10 a11 a12   ->   column 1:  a02  0   a12  0   a22  0   0 0
//   a20 a21 a22

#include "lowering/kernels/blocked/Packing.h"

#include "lowering/emit/Tiled.h"
#include "lowering/graph/Operations.h"

using namespace llvm;

namespace matlens {
namespace {

/// Bytes that one step of packing moves, as one row of an AMX tile has.
constexpr unsigned BytesPerStep = 64;
/// Without a matrix unit, registers.
constexpr unsigned StripsPerStep = 4;

/// Undoes a widening, or rounds as `--narrow` allows.
Value *convert(Builder &B, Value *V, Type *Element) {
  if (V->getType()->getScalarType() == Element)
    return V;
  while (isa<SExtInst, ZExtInst, FPExtInst>(V) &&
         cast<CastInst>(V)->getSrcTy()->getScalarSizeInBits() >=
             Element->getScalarSizeInBits())
    V = cast<CastInst>(V)->getOperand(0);
  Type *To = V->getType()->getWithNewType(Element);
  if (isa<SExtInst, ZExtInst>(V))
    return B.CreateIntCast(cast<CastInst>(V)->getOperand(0), To,
                           isa<SExtInst>(V));
  if (Element->isIntegerTy())
    return B.CreateTrunc(V, To);
  // There is no cast between the two 16-bit types.
  if (V->getType() != To && V->getType()->getScalarSizeInBits() == 16)
    V = B.CreateFPExt(V, To->getWithNewType(B.getFloatTy()));
  return B.CreateFPTrunc(V, To);
}

/// Zips columns in pairs, then the pairs in pairs.
Value *interleave(Builder &B, Values Columns) {
  for (unsigned Run = 1; Columns.size() > 1; Run *= 2) {
    unsigned Width = elementCount(Columns[0]->getType());
    Values Zipped;
    for (unsigned Pair = 0; Pair < Columns.size(); Pair += 2) {
      SmallVector<Lane, 16> Lanes;
      for (unsigned I : seq(2 * Width))
        Lanes.push_back(
            {Columns[Pair + I / Run % 2], I / (2 * Run) * Run + I % Run});
      Zipped.push_back(assemble(B, Lanes));
    }
    Columns = std::move(Zipped);
  }
  return Columns[0];
}

class Packer {
public:
  Packer(Emitter &E, const Region &R, Role As, const Window &Block,
         const View &Buffer)
      : E(E), B(E.B), R(R), As(As), Block(Block), Unit(R.blocked()->Unit),
        Element(Unit.Operand),
        Interleave(As == Role::Left ? Unit.Interleave : 1),
        To{Buffer, Interleave} {}

  Operand pack() {
    pad();
    auto [Step, Lanes] = packingStep(E.G, E.P, R, As);
    B.forEachTile(Block.Size, Step,
                  [&](const Window &W) { packWindow(W, Lanes); });
    return To;
  }

private:
  void packWindow(const Window &W, unsigned Lanes) {
    Tile From(E, R, As, B.within(Block, W), Lanes);
    for (unsigned First = 0; First < W.Size.Columns; First += Interleave)
      for (auto [Row, Height] : cutIntoStrips({W.Size.Rows, 1}, Lanes)) {
        Values Columns;
        for (unsigned Column :
             seq(First, std::min(First + Interleave, W.Size.Columns)))
          Columns.push_back(
              convert(B,
                      From.strip(R.unwidened(E.G, As),
                                 {Column * W.Size.Rows + Row, Height}),
                      Element));
        if (Columns.size() == Interleave) {
          View At = To.at(B, W.Row + Row, W.Column + First);
          At.store(B, {.Size = {Height * Interleave, 1}},
                   interleave(B, Columns));
          continue;
        }
        for (auto [Column, V] : enumerate(Columns))
          columnAt(W.Row + Row, W.Column + First + Column)
              .store(B, {.Size = {Height, 1}}, V);
      }
  }

  /// One column of the block, which has gaps for its neighbours.
  View columnAt(Index Row, Index Column) {
    auto [Group, Place] = B.divide(Column, Interleave);
    View Own = To.Corner.from(B, Place, Group);
    Own.RowBytes *= Interleave;
    return Own.from(B, Row, {});
  }

  /// Clears the last row and the last column of tiles, where they are ragged.
  void pad() {
    auto [M, N, K] = Unit.Instruction;
    Shape Tile = As == Role::Left ? Shape{M, K} : Shape{K, N};
    Extent Rows = B.roundUp(Block.Size.rows(), Tile.Rows);
    Extent Columns = B.roundUp(Block.Size.columns(), Tile.Columns);
    // In a vector register only rows are padded, and their sums go unused. Zero
    // times infinity would raise an exception there, and a quiet NaN does not.
    Constant *Padding = Unit.On->Raises && Element->isFloatingPointTy()
                            ? ConstantFP::getQNaN(Element)
                            : Constant::getNullValue(Element);
    auto Clear = [&](Index Row, Index Column, Extent Height, Extent Width) {
      emitFill(
          E, To.at(B, Row, Column),
          Shape::of(B.times(Height, Interleave), B.divideUp(Width, Interleave)),
          Padding);
    };
    if (!Block.Size.rows().isMultipleOf(Tile.Rows))
      Clear(B.last(Rows, Tile.Rows), {}, Tile.Rows, Columns);
    if (!Block.Size.columns().isMultipleOf(Tile.Columns))
      Clear({}, B.last(Columns, Tile.Columns), Rows, Tile.Columns);
  }

  Emitter &E;
  Builder &B;
  const Region &R;
  Role As;
  const Window &Block;
  const UnitChoice &Unit;
  Type *Element;
  unsigned Interleave;
  Operand To;
};

} // namespace

std::pair<Shape, unsigned> packingStep(const Graph &G, const Plan &P,
                                       const Region &R, Role As) {
  const UnitChoice &Unit = R.blocked()->Unit;
  unsigned Interleave = As == Role::Left ? Unit.Interleave : 1;
  bool IsVector = !Unit.On->hasOwnRegisters();
  unsigned Bytes = IsVector ? P.Cpu.VectorBits / 8 : BytesPerStep;
  unsigned Lanes = std::max<unsigned>(
      Bytes / temporaryElementBytes(Unit.Operand) / Interleave, 1);
  if (!R.transposes(G, As))
    return {{IsVector ? StripsPerStep * Lanes : Lanes, Interleave}, Lanes};
  Lanes = std::min(Lanes, MaxTransposeLanes);
  return {{Lanes, std::max(Lanes, Interleave)}, Lanes};
}

View Operand::at(Builder &B, Index Row, Index Column) const {
  return Corner.from(B, B.times(Row, Interleave),
                     B.divide(Column, Interleave).first);
}

Operand prepareOperand(Emitter &E, const Region &R, const Workspace &Space,
                       Role As, const Window &Block) {
  if (R.blocked()->hasBuffer(As))
    return Packer(E, R, As, Block, Space.buffer(As)).pack();
  NodeId Leaf = R.unwidened(E.G, As);
  return {E.memoryOf(Leaf, E.G[Leaf].Size).from(E.B, Block.Row, Block.Column)};
}

} // namespace matlens
