// OpSubgroupMatrixMultiplyAccumulateINTEL spreads its tiles over the lanes by
// columns, so each lane loads one run of memory. For int8 on 16 lanes, lane l
// holds
//
//   sums   <8 x i32>   C[0][l] ... C[7][l]
//   right  <8 x i32>   B[0][l] ... B[31][l], four to a word
//   left   <8 x i16>   A[0][2l] A[0][2l+1], ... A[7][2l] A[7][2l+1]
//
// tf32 has only 8 columns of A for 16 lanes: lanes 0 to 7 hold their even rows,
// and lanes 8 to 15 the odd ones.

#include "lowering/units/Units.h"

#include "lowering/emit/Builtins.h"

using namespace llvm;

namespace matlens {
namespace {

/// The extension's Matrix Multiply Accumulate Operands.
enum Flag : unsigned {
  LeftSigned = 0x1,
  RightSigned = 0x2,
  BothInt8 = 0x30,
  BothTf32 = 0x300,
  BothF16 = 0xC00,
  BothBf16 = 0x3000,
};

class IntelMma final : public Unit {
public:
  IntelMma(Builder &B, const UnitChoice &Choice)
      : B(B), Choice(Choice), IsTf32(Choice.Types[0] == UnitType::Tf32) {}

  Value *zero() override {
    return Constant::getNullValue(typeOf(Role::Result));
  }

  Value *load(Role Part, const View &At) override {
    if (IsTf32 && Part == Role::Left)
      return loadAlternateRows(At);
    View Own = At.from(B, {}, B.lane());
    return B.CreateAlignedLoad(typeOf(Part), Own.Base, Own.Alignment);
  }

  Value *multiply(Value *Sums, Value *Left, Value *Right) override {
    return callBuiltin(B, Builtin::IntelMma, Sums->getType(),
                       {B.getInt32(Choice.Instruction.K), Left, Right, Sums,
                        B.getInt32(flags())});
  }

  void store(Value *Sums, const View &At) override {
    View Own = At.from(B, {}, B.lane());
    B.CreateAlignedStore(Sums, Own.Base, Own.Alignment);
  }

private:
  Type *typeOf(Role Part) const {
    auto [M, N, K] = Choice.Instruction;
    if (Part == Role::Result)
      return stripType(Choice.Sum, M);
    // A row of the left tile and a column of the right one are 256 bits.
    if (Part == Role::Left)
      return stripType(B.getIntNTy(256 / N), M);
    return stripType(IsTf32 ? B.getFloatTy() : B.getInt32Ty(), 8);
  }

  Value *loadAlternateRows(const View &At) {
    unsigned M = Choice.Instruction.M;
    IRBuilder<> Plain = B.untagged();
    Value *Lane = B.lane().Variable;
    // With one row, the upper lanes hold nothing that counts.
    Value *Odd = M > 1 ? Plain.CreateLShr(Lane, 3) : nullptr;
    View Own = At.from(B, {0, Odd}, {0, Plain.CreateAnd(Lane, 7)});
    SmallVector<matlens::Lane, 4> Rows;
    for (unsigned Row = 0; Row < M; Row += 2)
      Rows.push_back({Own.load(B, {M, 1}, {Row, 1})});
    return assemble(B, Rows);
  }

  unsigned flags() const {
    auto [Left, Right] = Choice.Types;
    if (!Choice.isInteger())
      return IsTf32 ? BothTf32 : Left == UnitType::F16 ? BothF16 : BothBf16;
    return BothInt8 | (Left == UnitType::S8 ? LeftSigned : 0) |
           (Right == UnitType::S8 ? RightSigned : 0);
  }

  Builder &B;
  const UnitChoice &Choice;
  bool IsTf32;
};

} // namespace

std::unique_ptr<Unit> makeIntelMma(Builder &B, const UnitChoice &Choice) {
  return std::make_unique<IntelMma>(B, Choice);
}

} // namespace matlens
