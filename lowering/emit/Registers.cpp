#include "lowering/emit/Registers.h"

#include "lowering/graph/Operations.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/VectorUtils.h"

#include <map>

using namespace llvm;

namespace matlens {
namespace {

using Mask = SmallVector<int, 16>;

unsigned widthOf(const Value *V) { return elementCount(V->getType()); }

Value *asVector(Builder &B, Value *V) {
  if (V->getType()->isVectorTy())
    return V;
  return B.CreateInsertElement(FixedVectorType::get(V->getType(), 1), V,
                               uint64_t{0});
}

Value *pad(Builder &B, Value *V, unsigned Width) {
  unsigned Own = widthOf(V);
  return Own == Width ? V
                      : B.CreateShuffleVector(
                            V, createSequentialMask(0, Own, Width - Own));
}

/// Transposes a block with a butterfly network. With n vectors, round s swaps
/// the off-diagonal s x s squares of every pair of vectors s apart:
///
///   a0 a1 a2 a3          a0 b0 a2 b2          a0 b0 c0 d0
///   b0 b1 b2 b3   s=1    a1 b1 a3 b3   s=2    a1 b1 c1 d1
///   c0 c1 c2 c3   -->    c0 d0 c2 d2   -->    a2 b2 c2 d2
///   d0 d1 d2 d3          c1 d1 c3 d3          a3 b3 c3 d3
///
/// An oblong block is several squares side by side in the same n vectors.
Values transposeBlock(Builder &B, ArrayRef<Value *> Columns) {
  unsigned Rows = widthOf(Columns[0]), Count = Columns.size();
  unsigned Side = bit_ceil(std::min(Rows, Count));
  unsigned Width = bit_ceil(std::max(Rows, Count));
  auto Place = [&](unsigned Row, unsigned Column) {
    return alignDown(Row, Side) + alignDown(Column, Side);
  };

  std::vector Lanes(Side, SmallVector<Lane, 16>(Width));
  for (unsigned Column : seq(Count))
    for (unsigned Row : seq(Rows))
      Lanes[Column % Side][Place(Row, Column) + Row % Side] = {Columns[Column],
                                                               Row};
  Values Vectors;
  for (unsigned I : seq(Side))
    Vectors.push_back(I < Count ? assemble(B, Lanes[I])
                                : PoisonValue::get(Vectors[0]->getType()));

  for (unsigned Apart = 1; Apart < Side; Apart *= 2) {
    Mask Low, High;
    for (unsigned L : seq(Width)) {
      Low.push_back(L & Apart ? Width + L - Apart : L);
      High.push_back(L & Apart ? Width + L : L + Apart);
    }
    for (unsigned I : seq(Side))
      if (!(I & Apart)) {
        Value *First = Vectors[I], *Second = Vectors[I + Apart];
        Vectors[I] = B.CreateShuffleVector(First, Second, Low);
        Vectors[I + Apart] = B.CreateShuffleVector(First, Second, High);
      }
  }

  Values Transposed;
  for (unsigned Row : seq(Rows))
    Transposed.push_back(RegisterMatrix(Vectors[Row % Side])
                             .read(B, {unsigned(Place(Row, 0)), Count}));
  return Transposed;
}

} // namespace

SmallVector<Strip> cutIntoStrips(Shape Size, unsigned Lanes) {
  if (Size.Rows == 1)
    Size = Size.transposed();
  SmallVector<Strip> Strips;
  for (unsigned Column : seq(Size.Columns))
    for (unsigned Row = 0; Row < Size.Rows; Row += Lanes)
      Strips.push_back(
          {Column * Size.Rows + Row, std::min(Lanes, Size.Rows - Row)});
  return Strips;
}

Value *assemble(Builder &B, ArrayRef<Lane> Lanes) {
  SmallSetVector<Value *, 4> Vectors;
  Type *Element = nullptr;
  for (const Lane &L : Lanes)
    if (L.Register) {
      Element = L.Register->getType()->getScalarType();
      if (L.Register->getType()->isVectorTy())
        Vectors.insert(L.Register);
    }
  assert(Element && "a strip of nothing but poison has no type");
  unsigned Width = Lanes.size();
  if (Width == 1)
    return Vectors.empty()
               ? Lanes[0].Register
               : B.CreateExtractElement(Lanes[0].Register, Lanes[0].Position);

  // Taken has the lanes of the result that are in place so far.
  Value *Result = PoisonValue::get(FixedVectorType::get(Element, Width));
  Mask Taken(Width, PoisonMaskElem);
  auto Pick = [&](Mask M, Value *From, unsigned Shift) {
    for (auto [I, L] : enumerate(Lanes))
      if (L.Register == From) {
        M[I] = Shift + L.Position;
        Taken[I] = I;
      }
    return M;
  };
  ArrayRef<Value *> Rest = Vectors.getArrayRef();
  if (Rest.size() > 1 && Rest[0]->getType() == Rest[1]->getType()) {
    Mask M = Pick(Pick(Taken, Rest[0], 0), Rest[1], widthOf(Rest[0]));
    Result = B.CreateShuffleVector(Rest[0], Rest[1], M);
    Rest = Rest.drop_front(2);
  } else if (!Rest.empty()) {
    Mask M = Pick(Taken, Rest[0], 0);
    bool InPlace = widthOf(Rest[0]) == Width && M == Taken;
    Result = InPlace ? Rest[0] : B.CreateShuffleVector(Rest[0], M);
    Rest = Rest.drop_front();
  }
  for (Value *From : Rest) {
    Mask Kept = Taken;
    if (widthOf(From) <= Width) {
      Result = B.CreateShuffleVector(Result, pad(B, From, Width),
                                     Pick(Kept, From, Width));
      continue;
    }
    Mask Moved = Pick(Mask(Width, PoisonMaskElem), From, 0);
    for (unsigned I : seq(Width))
      if (Moved[I] != PoisonMaskElem)
        Kept[I] = Width + I;
    Result =
        B.CreateShuffleVector(Result, B.CreateShuffleVector(From, Moved), Kept);
  }
  for (auto [I, L] : enumerate(Lanes))
    if (L.Register && !L.Register->getType()->isVectorTy())
      Result = B.CreateInsertElement(Result, L.Register, I);
  return Result;
}

Value *broadcast(Builder &B, Value *Scalar, unsigned Lanes) {
  if (Lanes == 1)
    return Scalar;
  if (auto *Fixed = dyn_cast<Constant>(Scalar))
    return ConstantVector::getSplat(ElementCount::getFixed(Lanes), Fixed);
  // A lane of one of our own registers needs no trip through a scalar.
  if (auto *Extract = dyn_cast<ExtractElementInst>(Scalar);
      Extract && Extract->use_empty() && tagOf(*Extract)) {
    auto *Position = cast<ConstantInt>(Extract->getIndexOperand());
    return B.CreateShuffleVector(Extract->getVectorOperand(),
                                 Mask(Lanes, Position->getZExtValue()));
  }
  return B.CreateVectorSplat(Lanes, Scalar);
}

Value *concatenate(Builder &B, Values Strips) {
  for (Value *&V : Strips)
    V = asVector(B, V);
  while (Strips.size() > 1) {
    Values Joined;
    for (unsigned I = 0; I + 1 < Strips.size(); I += 2) {
      unsigned First = widthOf(Strips[I]), Second = widthOf(Strips[I + 1]);
      unsigned Width = std::max(First, Second);
      Mask M = createSequentialMask(0, First, 0);
      M.append(createSequentialMask(Width, Second, 0));
      Value *Left = pad(B, Strips[I], Width);
      Joined.push_back(
          B.CreateShuffleVector(Left, pad(B, Strips[I + 1], Width), M));
    }
    if (Strips.size() % 2 != 0)
      Joined.push_back(Strips.back());
    Strips = std::move(Joined);
  }
  return Strips[0];
}

RegisterMatrix::RegisterMatrix(ArrayRef<Value *> Strips) : Strips(Strips) {
  unsigned Offset = 0;
  for (const Value *V : Strips)
    Offsets.push_back(std::exchange(Offset, Offset + widthOf(V)));
}

Lane RegisterMatrix::laneAt(unsigned Offset) const {
  size_t Which = upper_bound(Offsets, Offset) - Offsets.begin() - 1;
  return {Strips[Which], Offset - Offsets[Which]};
}

Value *RegisterMatrix::read(Builder &B, Strip S, unsigned Step) const {
  SmallVector<Lane, 16> Lanes;
  for (unsigned I : seq(S.Lanes))
    Lanes.push_back(laneAt(S.Offset + I * Step));
  return assemble(B, Lanes);
}

RegisterMatrix RegisterMatrix::transposed(Builder &B, Shape Size,
                                          unsigned Lanes) const {
  if (Size.isLine())
    return *this;
  std::map<unsigned, Value *> ByOffset;
  for (Strip Down : cutIntoStrips({Size.Rows, 1}, Lanes))
    for (Strip Across : cutIntoStrips({Size.Columns, 1}, Lanes)) {
      unsigned Corner = Across.Offset * Size.Rows + Down.Offset;
      Values Transposed;
      if (Shape{Down.Lanes, Across.Lanes}.isLine()) {
        for (unsigned Row : seq(Down.Lanes))
          Transposed.push_back(
              read(B, {Corner + Row, Across.Lanes}, Size.Rows));
      } else {
        Values Columns;
        for (unsigned Column : seq(Across.Lanes))
          Columns.push_back(read(B, {Corner + Column * Size.Rows, Down.Lanes}));
        Transposed = transposeBlock(B, Columns);
      }
      for (auto [Row, V] : enumerate(Transposed))
        ByOffset[(Down.Offset + Row) * Size.Columns + Across.Offset] = V;
    }
  return RegisterMatrix(to_vector(make_second_range(ByOffset)));
}

} // namespace matlens
