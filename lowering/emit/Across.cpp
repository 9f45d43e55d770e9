// Where a sum may be taken in any order and its terms lie side by side, the
// lanes run along k. Each row of the window keeps partial sums in a few
// registers, and in one scalar for a ragged end, and joins them at last.

#include "lowering/emit/Product.h"

#include "lowering/graph/Operations.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace matlens {
namespace {

/// More partial sums than this gain nothing.
constexpr unsigned MaxWays = 4;

class AcrossLanes {
public:
  AcrossLanes(Emitter &E, const Region &R, const Window &W)
      : E(E), B(E.B), R(R), W(W), Product(E.G[*R.Product]),
        Depth(E.G.depth(Product)),
        Lanes(std::min(E.P.Lanes[*R.Product], Depth.planned())),
        Step(std::max(R.DepthStep / Lanes, 1U) * Lanes),
        Loops(Depth.Count || R.depthTrips() > 1),
        Ways(Loops ? std::min(Step / Lanes, MaxWays) : 1),
        Reduction(Product.Kind == Op::Fold ? Product.Reduction
                  : Product.Element->isIntegerTy()
                      ? Intrinsic::vector_reduce_add
                      : Intrinsic::vector_reduce_fadd) {}

  RegisterMatrix emit(Tile &Around) {
    Values Sums;
    for (unsigned Row : seq(W.Size.Rows)) {
      Sums.append(Ways, nothing(Lanes));
      Sums.push_back(Product.start() ? Around.strip(*Product.start(), {Row, 1})
                                     : nothing(1));
    }
    SmallSetVector<unsigned, 3> Steps;
    Steps.insert(Step);
    if (Depth.Count)
      Steps.insert_range(std::array{Lanes, 1U});
    Sums = B.inPieces(
        Depth, Steps.getArrayRef(), Sums,
        [&](Index K, unsigned Count, Values SoFar) {
          Tile Right(E, R, Role::Right, {K, W.Column, {Count, 1}}, Lanes);
          for (unsigned Row : seq(W.Size.Rows))
            addRow({W.Row + Row, K, {1, Count}}, Right, sumsOf(SoFar, Row));
          return SoFar;
        });

    Values Totals;
    for (unsigned Row : seq(W.Size.Rows)) {
      MutableArrayRef<Value *> Own = sumsOf(Sums, Row);
      Value *Wide = nullptr;
      for (Value *Way : Own.drop_back())
        Wide = join(Wide, Way);
      Totals.push_back(join(Own.back(), reduce(Wide)));
    }
    return RegisterMatrix(Totals);
  }

private:
  MutableArrayRef<Value *> sumsOf(Values &All, unsigned Row) const {
    return MutableArrayRef(All).slice(Row * (Ways + 1), Ways + 1);
  }

  Value *identity(unsigned Width) {
    return broadcast(
        B, getReductionIdentity(Reduction, Product.Element, Product.Flags),
        Width);
  }

  /// Straight code can start a sum with its first product.
  Value *nothing(unsigned Width) {
    return Loops || Product.Kind == Op::Fold ? identity(Width) : nullptr;
  }

  void addRow(const Window &Piece, Tile &Right, MutableArrayRef<Value *> Sums) {
    Tile Left(E, R, Role::Left, Piece, Lanes);
    auto Add = [&](Value *Sum, Strip S) {
      if (Product.Kind == Op::Multiply) {
        Value *A = Left.strip(Product.Operands[0], S);
        return B.multiplyAdd(Sum, A, Right.strip(Product.Operands[1], S));
      }
      // In another order, a partial sum may wrap where the original did not.
      auto *Next =
          cast<Instruction>(Left.fold(S, Sum ? Sum : identity(S.Lanes)));
      Next->dropPoisonGeneratingFlags();
      return static_cast<Value *>(Next);
    };
    for (auto [Number, S] : enumerate(cutIntoStrips(Piece.Size, Lanes))) {
      Value *&Sum = S.Lanes == Lanes ? Sums[Number % Ways] : Sums.back();
      Sum = S.Lanes == Lanes || S.Lanes == 1
                ? Add(Sum, S)
                : join(Sum, reduce(Add(nullptr, S)));
    }
  }

  Value *join(Value *X, Value *Y) { return X ? B.combine(Reduction, X, Y) : Y; }

  Value *reduce(Value *Wide) {
    if (!Wide->getType()->isVectorTy())
      return Wide;
    Values Arguments{identity(1), Wide};
    bool TakesStart = Reduction == Intrinsic::vector_reduce_fadd ||
                      Reduction == Intrinsic::vector_reduce_fmul;
    return B.CreateIntrinsic(Product.Element, Reduction,
                             ArrayRef(Arguments).drop_front(!TakesStart));
  }

  Emitter &E;
  Builder &B;
  const Region &R;
  const Window &W;
  const Node &Product;
  Extent Depth;
  unsigned Lanes, Step;
  bool Loops;
  unsigned Ways;
  Intrinsic::ID Reduction;
};

} // namespace

RegisterMatrix emitAcrossLanes(Emitter &E, const Region &R, const Window &W,
                               Tile &Around) {
  return AcrossLanes(E, R, W).emit(Around);
}

} // namespace matlens
