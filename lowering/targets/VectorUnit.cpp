// A vector register as the smallest matrix unit: a strip of the left operand
// times one element of the right one. Each sum keeps its order.

#include "lowering/targets/Unit.h"

using namespace llvm;

namespace matlens {
namespace {

class VectorUnit final : public Unit {
public:
  VectorUnit(Builder &B, const UnitChoice &Choice)
      : B(B), Element(Choice.Sum), Lanes(Choice.Instruction.M) {}

  Value *zero() override {
    return Constant::getNullValue(stripType(Element, Lanes));
  }

  Value *load(Role Part, const View &At) override {
    if (Part == Role::Right)
      return broadcast(B, At.load(B, {1, 1}, {0, 1}), Lanes);
    return At.load(B, {Lanes, 1}, {0, Lanes});
  }

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    return B.multiplyAdd(Sums, Left, Right, /*Padded=*/true);
  }

  void store(Value *Sums, const View &At) override {
    At.store(B, {Lanes, 1}, {0, Lanes}, Sums);
  }

private:
  Builder &B;
  Type *Element;
  unsigned Lanes;
};

} // namespace

std::unique_ptr<Unit> makeVectorUnit(Builder &B, const UnitChoice &Choice) {
  return std::make_unique<VectorUnit>(B, Choice);
}

} // namespace matlens
