// An AMX tile is 16 rows of 64 bytes, and a row of a tile is a column of one of
// our matrices. So the unit computes the transpose, C' = B' A':
//
//   sums    row n:  C[0][n] C[1][n] ... C[15][n]
//   first   row n:  B[0][n] B[1][n] ... B[63][n]          as B lies in memory
//   second  row j:  A[0][4j..4j+3] ... A[15][4j..4j+3]    packed in fours
//
// 16-bit operands are packed in pairs.
//
// Every tile has the full shape. A tile register has one shape for the whole
// function, and 2x2 blocking leaves none spare for a narrower edge.

#include "lowering/units/Units.h"

#include "lowering/units/amx/Registers.h"

#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace matlens {
namespace {

class Amx final : public Unit {
public:
  Amx(Builder &B, const UnitChoice &Choice)
      : B(B), Types(Choice.Types), Rows(B.getInt16(16)), Bytes(B.getInt16(64)) {
  }

  void begin() override { markTileUse(B.untagged(), TileUse::Begins); }
  void end() override { markTileUse(B.untagged(), TileUse::Ends); }

  Value *zero() override {
    return B.CreateIntrinsic(Intrinsic::x86_tilezero_internal, {Rows, Bytes});
  }

  Value *load(Role, const View &At) override {
    return B.CreateIntrinsic(Intrinsic::x86_tileloadd64_internal,
                             {Rows, Bytes, At.Base, At.ColumnBytes});
  }

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    return B.CreateIntrinsic(instruction(),
                             {Rows, Bytes, Bytes, Sums, Right, Left});
  }

  void store(Value *Sums, const View &At) override {
    B.CreateIntrinsic(Intrinsic::x86_tilestored64_internal,
                      {Rows, Bytes, At.Base, At.ColumnBytes, Sums});
  }

private:
  /// The first letter of a sign pair is for our right operand.
  Intrinsic::ID instruction() const {
    auto [Left, Right] = Types;
    if (Left == UnitType::Bf16)
      return Intrinsic::x86_tdpbf16ps_internal;
    if (Left == UnitType::F16)
      return Intrinsic::x86_tdpfp16ps_internal;
    if (Right == UnitType::S8)
      return Left == UnitType::S8 ? Intrinsic::x86_tdpbssd_internal
                                  : Intrinsic::x86_tdpbsud_internal;
    return Left == UnitType::S8 ? Intrinsic::x86_tdpbusd_internal
                                : Intrinsic::x86_tdpbuud_internal;
  }

  Builder &B;
  std::array<UnitType, 2> Types;
  Value *Rows, *Bytes;
};

} // namespace

std::unique_ptr<Unit> makeAmx(Builder &B, const UnitChoice &Choice) {
  return std::make_unique<Amx>(B, Choice);
}

} // namespace matlens
