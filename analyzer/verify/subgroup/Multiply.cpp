#include "analyzer/verify/subgroup/Multiply.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace llvm::support::endian;

namespace matlens::run {
namespace {

constexpr uint32_t SignedA = 0x1, SignedB = 0x2, Tf32 = 0x100 | 0x200;
/// A column of B always fills eight words.
constexpr unsigned ColumnBits = 256;

float fromHalf(uint32_t Bits) {
  return APFloat(APFloat::IEEEhalf(), APInt(16, Bits)).convertToFloat();
}
float fromBFloat(uint32_t Bits) { return bit_cast<float>(Bits << 16); }
float fromTf32(uint32_t Bits) { return bit_cast<float>(Bits & ~0x1FFFU); }

struct Form {
  /// One flag for A and one for B.
  uint32_t Flags;
  unsigned K;
  float (*ToFloat)(uint32_t);
};

constexpr std::array<Form, 5> Forms = {{{0x10 | 0x20, 32, nullptr},
                                        {0x40 | 0x80, 64, nullptr},
                                        {0x400 | 0x800, 16, fromHalf},
                                        {0x1000 | 0x2000, 16, fromBFloat},
                                        {Tf32, 8, fromTf32}}};

Type *vectorOf(Type *Element, unsigned Count) {
  return Count == 1 ? Element : FixedVectorType::get(Element, Count);
}

/// Low elements lie in low bits and in low components.
uint32_t element(const std::array<uint8_t, 32> &Packed, unsigned Bits,
                 unsigned Index) {
  unsigned First = Index * Bits;
  return read32le(&Packed[First / 32 * 4]) >> First % 32 &
         maskTrailingOnes<uint32_t>(Bits);
}

} // namespace

Expected<SubgroupMultiply> SubgroupMultiply::read(const CallInst &Call,
                                                  unsigned Lanes) {
  auto Illegal = [](const Twine &Why) {
    return createStringError("it has a subgroup multiply " + Why);
  };
  auto ConstantAt = [&](unsigned Index) {
    return Index < Call.arg_size() &&
                   Call.getArgOperand(Index)->getType()->isIntegerTy(32)
               ? dyn_cast<ConstantInt>(Call.getArgOperand(Index))
               : nullptr;
  };
  if (Call.arg_size() != 5 || !ConstantAt(0) || !ConstantAt(4))
    return Illegal("whose K and flags are not 32-bit constants");
  SubgroupMultiply Op;
  Op.K = ConstantAt(0)->getZExtValue();
  Op.Flags = ConstantAt(4)->getZExtValue();
  auto *Result = dyn_cast<FixedVectorType>(Call.getType());
  Op.M = Result ? Result->getNumElements() : 1;

  const Form *F = find_if(Forms, [&](const Form &F) {
    return F.Flags == (F.ToFloat ? Op.Flags : Op.Flags & ~(SignedA | SignedB));
  });
  if (F == Forms.end())
    return Illegal(formatv(
        "with flags {0:x}, which name no pair of types with 32-bit sums",
        Op.Flags));
  Op.ToFloat = F->ToFloat;
  bool IsTf32 = F->Flags == Tf32;
  if (Lanes != 16 && (Lanes != 8 || IsTf32))
    return Illegal(formatv("on {0} lanes, but it needs {1}", Lanes,
                           IsTf32 ? "16" : "8 or 16"));
  if (Op.K != F->K)
    return Illegal(formatv("with K = {0}, but flags {1:x} need {2}", Op.K,
                           Op.Flags, F->K));
  if (!is_contained({1U, 2U, 4U, 8U}, Op.M))
    return Illegal(formatv("with M = {0}, but M must be 1, 2, 4 or 8", Op.M));

  LLVMContext &Context = Call.getContext();
  Type *Float = Type::getFloatTy(Context), *Word = Type::getInt32Ty(Context);
  Type *A = IsTf32
                ? vectorOf(Float, divideCeil(Op.M, 2))
                : vectorOf(Type::getIntNTy(Context, ColumnBits / Lanes), Op.M);
  Type *B = vectorOf(IsTf32 ? Float : Word, 8);
  Type *Sums = vectorOf(Op.ToFloat ? Float : Word, Op.M);
  auto Passed = [&](unsigned Index) {
    return Call.getArgOperand(Index)->getType();
  };
  for (auto [Name, Given, Needed] :
       {std::tuple("A", Passed(1), A), std::tuple("B", Passed(2), B),
        std::tuple("C", Passed(3), Sums),
        std::tuple("result", Call.getType(), Sums)})
    if (Given != Needed)
      return Illegal(
          formatv("whose {0} is {1}, but must be {2}", Name, *Given, *Needed));
  return Op;
}

void SubgroupMultiply::run(MutableArrayRef<LaneOperands> Lanes) const {
  unsigned N = Lanes.size(), Bits = ColumnBits / K;
  auto Decode = [&](uint32_t Element, uint32_t Signed) -> float {
    if (ToFloat)
      return ToFloat(Element);
    return Flags & Signed ? SignExtend32(Element, Bits) : int32_t(Element);
  };
  auto ElementOfA = [&](unsigned Row, unsigned Column) {
    if (N > K)
      return element(Lanes[Row % (N / K) * K + Column].A, Bits, Row / (N / K));
    unsigned PerLane = K / N;
    return element(Lanes[Column / PerLane].A, Bits,
                   Row * PerLane + Column % PerLane);
  };
  // A float holds each integer operand exactly.
  std::array<std::array<float, 64>, 8> A;
  for (unsigned Row = 0; Row < M; ++Row)
    for (unsigned Column = 0; Column < K; ++Column)
      A[Row][Column] = Decode(ElementOfA(Row, Column), SignedA);

  for (LaneOperands &Lane : Lanes) {
    std::array<float, 64> B;
    for (unsigned Row = 0; Row < K; ++Row)
      B[Row] = Decode(element(Lane.B, Bits, Row), SignedB);
    for (unsigned Row = 0; Row < M; ++Row) {
      // Nor can K products of bytes leave the whole numbers of a float.
      float Product = 0;
      for (unsigned Inner = 0; Inner < K; ++Inner)
        Product = std::fma(A[Row][Inner], B[Inner], Product);
      uint32_t C = read32le(&Lane.C[4 * Row]);
      write32le(&Lane.C[4 * Row],
                ToFloat ? bit_cast<uint32_t>(Product + bit_cast<float>(C))
                        : C + int32_t(Product));
    }
  }
}

} // namespace matlens::run
