// A vector register as the smallest matrix unit: a strip of the left operand
// times one element of the right one. Each sum keeps its order. With a dot
// instruction, an element is 32 bits of neighbouring k: two or four integers.

#include "lowering/emit/Unit.h"

using namespace llvm;

namespace matlens {
namespace {

class VectorUnit final : public Unit {
public:
  VectorUnit(Builder &B, const UnitChoice &Choice)
      : B(B), Choice(Choice), Element(Choice.Sum), Lanes(Choice.Instruction.M) {
  }

  Value *zero() override {
    return Constant::getNullValue(stripType(Element, Lanes));
  }

  Value *load(Role Part, const View &Corner) override {
    View At = Corner;
    At.Element = At.Stored = Element;
    At.RowBytes = temporaryElementBytes(Element);
    Value *Words = Part == Role::Right
                       ? broadcast(B, At.load(B, {1, 1}, {0, 1}), Lanes)
                       : At.load(B, {Lanes, 1}, {0, Lanes});
    if (Part == Role::Result)
      return Words;
    return B.CreateBitCast(
        Words, stripType(Choice.Operand, Lanes * Choice.Interleave));
  }

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    if (!Choice.Dot)
      return B.multiplyAdd(Sums, Left, Right, /*Padded=*/true);
    Values Arguments{Sums, Left, Right};
    if (Choice.RightFirst)
      std::swap(Arguments[1], Arguments[2]);
    // Only the instructions for bytes take a sum.
    bool Adds = Choice.Operand->isIntegerTy(8);
    Value *Dot = B.CreateIntrinsic(Sums->getType(), Choice.Dot,
                                   ArrayRef(Arguments).drop_front(!Adds));
    return Adds ? Dot : B.sum(Sums, Dot);
  }

  void store(Value *Sums, const View &At) override {
    At.store(B, {Lanes, 1}, {0, Lanes}, Sums);
  }

private:
  Builder &B;
  const UnitChoice &Choice;
  Type *Element;
  unsigned Lanes;
};

} // namespace

std::unique_ptr<Unit> makeVectorUnit(Builder &B, const UnitChoice &Choice) {
  return std::make_unique<VectorUnit>(B, Choice);
}

} // namespace matlens
