#include "analyzer/verify/subgroup/Cooperative.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <cstring>

using namespace llvm;

namespace matlens::run {

/// The Cooperative Matrix Operands that make A and B signed.
static constexpr uint64_t SignedA = 0x1, SignedB = 0x2;
static constexpr uint64_t ColumnMajor = 1;

bool CooperativeOp::isMatrix(const Type *Ty) {
  return Ty->isTargetExtTy() &&
         Ty->getTargetExtName() == "spirv.CooperativeMatrixKHR";
}

std::optional<CooperativeOp> CooperativeOp::read(const CallInst &Call) {
  CooperativeOp Op;
  StringRef Name = Call.getCalledFunction()->getName();
  if (Name.contains("__spirv_CooperativeMatrixLoadKHR"))
    Op.Does = Load;
  else if (Name.contains("__spirv_CooperativeMatrixStoreKHR"))
    Op.Does = Store;
  else if (Name.contains("__spirv_CooperativeMatrixMulAddKHR"))
    Op.Does = Multiply;
  else if (!Name.contains("__spirv_CompositeConstruct"))
    return std::nullopt;
  // The type's numbers are its scope, its rows, its columns and its use.
  if (auto *Ty = dyn_cast<TargetExtType>(Call.getType()))
    Op.Results.fill({Ty->getTypeParameter(0), Ty->getIntParameter(1),
                     Ty->getIntParameter(2),
                     std::vector<uint32_t>(Ty->getIntParameter(1) *
                                           Ty->getIntParameter(2))});
  return Op;
}

void CooperativeOp::transfer(Matrix &M, uint64_t Address, uint64_t Layout,
                             uint64_t Stride, bool Writes, Watcher &W) {
  uint64_t Size = widthOf(M.Element) / 8, ColumnBytes = M.Rows * Size;
  uint64_t Needed = std::min<uint64_t>(16, ColumnBytes);
  if (Layout != ColumnMajor)
    W.Object("it has a cooperative matrix whose layout is not by columns");
  if (Address % Needed != 0 || Stride * Size % Needed != 0)
    W.Object(formatv("the address or the stride of a cooperative matrix is no "
                     "multiple of {0} bytes",
                     Needed));
  for (unsigned Column : seq(M.Columns)) {
    uint64_t First = Address + Column * Stride * Size;
    W.check({First, First + ColumnBytes}, Writes, {});
    for (unsigned Row : seq(M.Rows)) {
      uint32_t &Own = M.Bits[Column * M.Rows + Row];
      if (Writes)
        std::memcpy(Memory::bytesAt(First + Row * Size), &Own, Size);
      else
        std::memcpy(&(Own = 0), Memory::bytesAt(First + Row * Size), Size);
    }
  }
}

void CooperativeOp::multiply(Matrix &Result, const Operands &In, Watcher &W) {
  const auto &A = *bit_cast<const Matrix *>(In[0]),
             &B = *bit_cast<const Matrix *>(In[1]),
             &C = *bit_cast<const Matrix *>(In[2]);
  if (A.Rows != C.Rows || A.Columns != B.Rows || B.Columns != C.Columns ||
      widthOf(C.Element) != 32)
    W.Object("it multiplies cooperative matrices that do not fit each other");
  // A double holds each operand exactly, and each sum of products of bytes.
  auto Numbers = [&](const Matrix &M, uint64_t Signed) {
    std::vector<double> All;
    All.reserve(M.Bits.size());
    for (uint32_t Bits : M.Bits)
      All.push_back(M.Element->isFloatingPointTy()
                        ? realOf({.Words = {Bits}}, M.Element)
                    : In[3] & Signed ? SignExtend64(Bits, widthOf(M.Element))
                                     : Bits);
    return All;
  };
  std::vector<double> Left = Numbers(A, SignedA), Right = Numbers(B, SignedB);
  for (auto [Index, Before] : enumerate(C.Bits)) {
    size_t Row = Index % C.Rows, Column = Index / C.Rows;
    double Sum = 0;
    for (unsigned K : seq(A.Columns))
      Sum += Left[K * A.Rows + Row] * Right[Column * B.Rows + K];
    Result.Bits[Index] =
        C.Element->isFloatTy()
            ? bit_cast<uint32_t>(float(Sum + bit_cast<float>(Before)))
            : Before + uint32_t(int64_t(Sum));
  }
}

uint64_t CooperativeOp::run(const Operands &In, Watcher &W) {
  Matrix &Result = Results[Runs++ % Results.size()];
  if (Does == Fill)
    fill(Result.Bits, In[0]);
  else if (Does == Load)
    transfer(Result, In[0], In[1], In[2], /*Writes=*/false, W);
  else if (Does == Store)
    transfer(*bit_cast<Matrix *>(In[1]), In[0], In[2], In[3], /*Writes=*/true,
             W);
  else
    multiply(Result, In, W);
  return bit_cast<uint64_t>(&Result);
}

} // namespace matlens::run
