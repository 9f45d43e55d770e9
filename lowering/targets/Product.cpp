// The sums of a window stay in registers while k rises. Each k adds an outer
// product: a column of the left operand times broadcasts of the right one's
// row.
//
//            b0   b1   b2      <- broadcast, one at a time
//      a0 | s00  s01  s02 |
//      a1 | s10  s11  s12 |    sij += ai * bj, where each a is a whole strip
//
// Every element is summed in rising k from its first product, so the result is
// the literal one for any tile.

#include "lowering/targets/Product.h"

#include "lowering/graph/Operations.h"
#include "lowering/targets/Tile.h"

using namespace llvm;

namespace matlens {
namespace {

class ProductKernel {
public:
  ProductKernel(Emitter &E, const Region &R, const Window &W)
      : E(E), B(E.B), R(R), W(W), Product(E.G[*R.Product]),
        Lanes(E.P.Lanes[*R.Product]) {}

  RegisterMatrix emit() {
    // The ragged part of K comes first, so that the loop needs no tail.
    unsigned Head = R.Depth - R.depthTrips() * R.DepthStep;
    Values Sums =
        B.repeat(R.depthTrips(), R.DepthStep, step({}, Head, {}),
                 [&](Index K, Values SoFar) {
                   return step(K + Head, R.DepthStep, std::move(SoFar));
                 });
    return R.Dot ? RegisterMatrix(sumLanes(Sums)) : RegisterMatrix(Sums);
  }

private:
  Values step(Index K, unsigned Count, Values Sums) {
    Tile Left(E, R, Role::Left, {W.Row, K, {W.Size.Rows, Count}}, Lanes);
    Tile Right(E, R, Role::Right, {K, W.Column, {Count, W.Size.Columns}},
               Lanes);
    if (R.Dot)
      addAcrossLanes(Left, Right, Count, Sums);
    else if (Product.Size.Rows == 1 && W.Size.Columns > 1)
      addRows(Left, Right, Count, Sums);
    else
      addOuterProducts(Left, Right, Count, Sums);
    return Sums;
  }

  void addOuterProducts(Tile &Left, Tile &Right, unsigned Count, Values &Sums) {
    unsigned Rows = W.Size.Rows, Columns = W.Size.Columns;
    SmallVector<Strip> Down = cutIntoStrips({Rows, 1}, Lanes);
    Sums.resize(Down.size() * Columns);
    // Unrolled code has no tile that is known to fit the registers, so it
    // finishes one column before it starts the next.
    bool ByColumn = E.P.Unrolled[R.Root];
    for (unsigned Turn : seq(Count * Columns)) {
      unsigned K = ByColumn ? Turn % Count : Turn / Columns;
      unsigned Column = ByColumn ? Turn / Count : Turn % Columns;
      Factor Scale(B,
                   Right.strip(Product.Operands[1], {Column * Count + K, 1}));
      for (auto [I, S] : enumerate(Down)) {
        Value *A =
            Left.strip(Product.Operands[0], {K * Rows + S.Offset, S.Lanes});
        accumulate(Sums[Column * Down.size() + I], A, Scale.in(S.Lanes));
      }
    }
  }

  /// A single row would fill one lane, so the operands swap roles.
  void addRows(Tile &Left, Tile &Right, unsigned Count, Values &Sums) {
    SmallVector<Strip> Along = cutIntoStrips(W.Size, Lanes);
    Sums.resize(Along.size());
    RegisterMatrix Rows = Right.turned(Product.Operands[1]);
    for (unsigned K : seq(Count)) {
      Factor Scale(B, Left.strip(Product.Operands[0], {K, 1}));
      for (auto [Sum, S] : zip(Sums, Along)) {
        Value *Row = Rows.read(B, {K * W.Size.Columns + S.Offset, S.Lanes});
        accumulate(Sum, Scale.in(S.Lanes), Row);
      }
    }
  }

  /// Keeps one sum for each width of strip.
  void addAcrossLanes(Tile &Left, Tile &Right, unsigned Count, Values &Sums) {
    // The head has a whole step too, and so every width that the loop will
    // have.
    unsigned Whole = std::min(Count, R.DepthStep);
    SmallVector<Strip> Strips = cutIntoStrips({Whole, 1}, Lanes);
    if (Count > Whole)
      for (Strip S : cutIntoStrips({Count - Whole, 1}, Lanes))
        Strips.push_back({Whole + S.Offset, S.Lanes});
    for (Strip S : Strips) {
      auto *Sum = find_if(Sums, [&](const Value *V) {
        return elementCount(V->getType()) == S.Lanes;
      });
      Value *A = Left.strip(Product.Operands[0], S);
      accumulate(Sum == Sums.end() ? Sums.emplace_back() : *Sum, A,
                 Right.strip(Product.Operands[1], S));
    }
  }

  Value *sumLanes(const Values &Sums) {
    bool IsFloat = Product.Element->isFloatingPointTy();
    Value *Total = nullptr;
    for (Value *Sum : Sums) {
      if (Sum->getType()->isVectorTy())
        Sum = IsFloat ? B.CreateFAddReduce(
                            ConstantFP::getNegativeZero(Product.Element), Sum)
                      : B.CreateAddReduce(Sum);
      Total = Total ? add(Total, Sum) : Sum;
    }
    return Total;
  }

  Value *add(Value *X, Value *Y) {
    return X->getType()->isFPOrFPVectorTy() ? B.CreateFAdd(X, Y)
                                            : B.CreateAdd(X, Y);
  }

  /// Sum += X * Y, where a null sum has no term yet.
  void accumulate(Value *&Sum, Value *X, Value *Y) {
    bool Contracts =
        Sum && Product.Flags.allowContract() && !B.getIsFPConstrained();
    Value *Term;
    {
      Builder::Scope Macs(B, {.Node = *R.Product, .Multiplies = true});
      if (Contracts)
        Term = B.CreateIntrinsic(X->getType(), Intrinsic::fmuladd, {X, Y, Sum});
      else if (Product.Element->isFloatingPointTy())
        Term = B.CreateFMul(X, Y);
      else
        Term = B.CreateMul(X, Y);
    }
    Sum = Sum && !Contracts ? add(Sum, Term) : Term;
  }

  /// An element, broadcast once for each width that is asked for.
  class Factor {
  public:
    Factor(Builder &B, Value *Scalar) : B(B), Scalar(Scalar) {}

    Value *in(unsigned Lanes) {
      if (!Last || elementCount(Last->getType()) != Lanes)
        Last = broadcast(B, Scalar, Lanes);
      return Last;
    }

  private:
    Builder &B;
    Value *Scalar;
    Value *Last = nullptr;
  };

  Emitter &E;
  Builder &B;
  const Region &R;
  const Window &W;
  const Node &Product;
  unsigned Lanes;
};

} // namespace

RegisterMatrix emitProduct(Emitter &E, const Region &R, const Window &W) {
  return ProductKernel(E, R, W).emit();
}

} // namespace matlens
