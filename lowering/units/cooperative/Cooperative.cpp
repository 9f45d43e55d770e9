// SPV_KHR_cooperative_matrix hides how a tile lies in the lanes, and loads
// column-major memory as it is.

#include "lowering/units/Units.h"

#include "lowering/emit/Builtins.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr unsigned ColumnMajorLayout = 1;

class Cooperative final : public Unit {
public:
  Cooperative(Builder &B, const UnitChoice &Choice) : B(B), Choice(Choice) {}

  Value *zero() override {
    return callBuiltin(B, Builtin::CooperativeFill, typeOf(Role::Result),
                       {Constant::getNullValue(Choice.Sum)});
  }

  Value *load(Role Part, const View &At) override {
    return callBuiltin(B, Builtin::CooperativeLoad, typeOf(Part),
                       {At.Base, B.getInt32(ColumnMajorLayout), stride(At)});
  }

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    bool Signed = Choice.Types[0] == UnitType::S8;
    return callBuiltin(B, Builtin::CooperativeMultiply, Sums->getType(),
                       {Left, Right, Sums, B.getInt32(Signed ? AllSigned : 0)});
  }

  void store(Value *Sums, const View &At) override {
    callBuiltin(B, Builtin::CooperativeStore, B.getVoidTy(),
                {At.Base, Sums, B.getInt32(ColumnMajorLayout), stride(At)});
  }

private:
  Type *typeOf(Role Part) const {
    auto [M, N, K] = Choice.Instruction;
    if (Part == Role::Result)
      return CooperativeType{Choice.Sum, M, N, 2}.get();
    Type *Element = Choice.Operand;
    return Part == Role::Left ? CooperativeType{Element, M, K, 0}.get()
                              : CooperativeType{Element, K, N, 1}.get();
  }

  /// In elements.
  Value *stride(const View &At) {
    IRBuilder<> Plain = B.untagged();
    return Plain.CreateTrunc(
        Plain.CreateLShr(At.ColumnBytes, Log2_64(At.RowBytes)), B.getInt32Ty());
  }

  Builder &B;
  const UnitChoice &Choice;
};

} // namespace

std::unique_ptr<Unit> makeCooperative(Builder &B, const UnitChoice &Choice) {
  return std::make_unique<Cooperative>(B, Choice);
}

} // namespace matlens
