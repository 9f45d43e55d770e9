// Ordinary multiplies and adds, block by block, so that a large product stays
// in the cache. Each sum keeps its order.

#include "lowering/emit/StripEmitter.h"

using namespace llvm;

namespace matlens {
namespace {

/// A left operand is packed if it is larger than a first-level cache, or has to
/// be computed, and enough columns share the cost.
constexpr uint64_t MaxUnpackedBytes = 64 << 10;
constexpr unsigned MinPackedColumns = 16;

Error adapt(UnitChoice &C, const Graph &G, const Node &Product, const Options &,
            const Machine &Cpu) {
  const Node &Left = G.operand(Product, 0);
  unsigned Lanes = Cpu.lanes(Product.Element);
  uint64_t LeftBytes = uint64_t{Product.Size.Rows} * G.depth(Product).Fixed *
                       Product.Element->getScalarSizeInBits() / 8;
  bool IsComputed = Left.MustFuse && Left.Kind != Op::Load;
  if (Lanes == 1 || Product.Size.Rows < Lanes ||
      Product.Size.Columns < MinPackedColumns ||
      (LeftBytes <= MaxUnpackedBytes && !IsComputed) || Cpu.HasRoundingMode)
    return unfit("packing would not pay");
  C.Instruction = {Lanes, 1, 1};
  C.Operand = C.Sum = Product.Element;
  return Error::success();
}

struct MultiplyAddEmitter final : StripEmitter {
  using StripEmitter::StripEmitter;

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    return B.multiplyAdd(Sums, Left, Right, /*Padded=*/true);
  }
};

} // namespace

extern constexpr Unit PlainVectors{.Name = "the vector registers",
                                   .IsExact = true,
                                   .Raises = true,
                                   .Adapt = adapt,
                                   .MakeEmitter =
                                       makeEmitter<MultiplyAddEmitter>};

} // namespace matlens
