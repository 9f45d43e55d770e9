// A blocked product reads an operand where it lies if the unit can, and packs
// it into a buffer if not. Likewise its sums go straight to their destination,
// or through a buffer.

#include "lowering/schedule/Steps.h"

#include "lowering/graph/Operations.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace matlens {
namespace {

bool isWhole(Shape Size, Shape Tile) {
  return Size.rows().isMultipleOf(Tile.Rows) &&
         Size.columns().isMultipleOf(Tile.Columns);
}

bool unitCanAddress(const Node &LoadOrStore, const UnitChoice &Unit) {
  Access A = accessOf(LoadOrStore);
  auto *Stride = dyn_cast_or_null<ConstantInt>(A.Stride);
  bool Aligned =
      Unit.Alignment == 1 ||
      (A.Alignment >= Unit.Alignment &&
       (A.Contiguous ||
        (Stride && isUInt<24>(Stride->getZExtValue()) &&
         Stride->getZExtValue() * A.RowBytes % Unit.Alignment == 0)));
  return Aligned && !A.Volatile &&
         A.RowBytes == temporaryElementBytes(LoadOrStore.Element) &&
         A.Pointer->getType()->getPointerAddressSpace() == 0;
}

bool readsInPlace(const Graph &G, const Plan &P, const Region &R, Role As) {
  const UnitChoice &Unit = R.Blocked->Unit;
  auto [M, N, K] = Unit.Instruction;
  NodeId Id = R.unwidened(G, As);
  const Node &Leaf = G[Id];
  if (R.fuses(Id, As) || isView(Leaf.Kind) || Leaf.Element != Unit.Operand ||
      !isWhole(Leaf.Size, As == Role::Left ? Shape{M, K} : Shape{K, N}) ||
      (As == Role::Left && (Unit.Interleave > 1 || !hasUnit(Unit.On))))
    return false;
  return !P.Locations[Id].InPlace || unitCanAddress(Leaf, Unit);
}

bool writesInPlace(const Graph &G, const Region &R) {
  const UnitChoice &Unit = R.Blocked->Unit;
  const Node &Root = G[R.Root], &Product = G[*R.Product];
  // A large product keeps its sums together, where they stay in the cache.
  if ((!hasUnit(Unit.On) && !Unit.Dot) || !startsFromZero(G, Product) ||
      Product.Element != Unit.Sum ||
      !isWhole(Product.Size, {Unit.Instruction.M, Unit.Instruction.N}))
    return false;
  return R.Root == *R.Product ||
         (Root.Kind == Op::Store && Root.Operands[0] == *R.Product &&
          unitCanAddress(Root, Unit));
}

} // namespace

void chooseBuffers(const Graph &G, Plan &P) {
  for (Region &R : P.Regions)
    if (R.Blocked)
      R.Blocked->Buffered = {!writesInPlace(G, R),
                             !readsInPlace(G, P, R, Role::Left),
                             !readsInPlace(G, P, R, Role::Right)};
}

} // namespace matlens
