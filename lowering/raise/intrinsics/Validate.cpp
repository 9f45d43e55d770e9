#include "lowering/raise/intrinsics/Validate.h"

#include "lowering/graph/Operations.h"
#include "lowering/support/Place.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens {
namespace {

/// Each check gives the fault in words, or nothing.
using Fault = std::optional<std::string>;

Fault checkMatrix(StringRef What, Type *Ty, uint64_t Rows, uint64_t Columns) {
  if (!canBeMatrix(Ty))
    return formatv("{0} has type {1}, but a matrix is a fixed vector of "
                   "integer or floating-point elements",
                   What, *Ty);
  if (Rows * Columns != elementCount(Ty))
    return formatv("{0} has {1} elements, but its shape {2}x{3} needs {4}",
                   What, elementCount(Ty), Rows, Columns, Rows * Columns);
  return std::nullopt;
}

Fault checkSizes(const CallBase &Call, unsigned Arguments, unsigned Sizes) {
  if (Call.arg_size() != Arguments)
    return formatv("it takes {0} arguments, not {1}", Arguments,
                   Call.arg_size());
  for (const Value *Argument : drop_begin(Call.args(), Arguments - Sizes)) {
    auto *Size = dyn_cast<ConstantInt>(Argument);
    if (!Size || !Size->getType()->isIntegerTy(32))
      return "the numbers of rows and columns must be i32 constants";
    if (Size->isZero())
      return "a matrix cannot have zero rows or columns";
  }
  return std::nullopt;
}

Fault checkMultiply(const CallBase &Call) {
  if (Fault F = checkSizes(Call, 5, 3))
    return F;
  unsigned M = sizeArgument(Call, 0), K = sizeArgument(Call, 1),
           N = sizeArgument(Call, 2);
  Type *Left = Call.getArgOperand(0)->getType();
  Type *Right = Call.getArgOperand(1)->getType();
  for (const Fault &F : {checkMatrix("the left operand", Left, M, K),
                         checkMatrix("the right operand", Right, K, N),
                         checkMatrix("the result", Call.getType(), M, N)})
    if (F)
      return F;
  Type *Element = Call.getType()->getScalarType();
  if (Left->getScalarType() != Element || Right->getScalarType() != Element)
    return formatv("element types must agree, but this is {0} times {1} "
                   "giving {2}; convert the operands first",
                   *Left->getScalarType(), *Right->getScalarType(), *Element);
  return std::nullopt;
}

Fault checkTranspose(const CallBase &Call) {
  if (Fault F = checkSizes(Call, 3, 2))
    return F;
  if (Call.getArgOperand(0)->getType() != Call.getType())
    return "the operand and the result must have the same type";
  return checkMatrix("the operand", Call.getType(), sizeArgument(Call, 0),
                     sizeArgument(Call, 1));
}

/// \p First is the position of the pointer.
Fault checkAccess(const CallBase &Call, unsigned First) {
  if (Fault F = checkSizes(Call, First + 5, 2))
    return F;
  unsigned Rows = sizeArgument(Call, 0);
  Type *Matrix = First == 0 ? Call.getType() : Call.getArgOperand(0)->getType();
  if (Fault F = checkMatrix("the matrix", Matrix, Rows, sizeArgument(Call, 1)))
    return F;
  if (!isa<ConstantInt>(Call.getArgOperand(First + 2)))
    return "the volatile argument must be a constant";
  Value *Stride = Call.getArgOperand(First + 1);
  Type *StrideType = Stride->getType();
  if (!StrideType->isIntegerTy() || StrideType->getIntegerBitWidth() > 64)
    return formatv("the stride has type {0}, but must be an integer of at most "
                   "64 bits",
                   *StrideType);
  auto *Fixed = dyn_cast<ConstantInt>(Stride);
  if (Fixed && Fixed->getZExtValue() < Rows)
    return formatv("the stride {0} is less than the {1} rows of a column",
                   Fixed->getZExtValue(), Rows);
  return std::nullopt;
}

Fault checkCall(const CallBase &Call, const Function &Callee) {
  if (Callee.getName().starts_with("llvm.matrix.columnwise."))
    return "the columnwise intrinsics are retired; use "
           "llvm.matrix.column.major.load and .store";
  if (!isa<CallInst>(Call))
    return "it cannot be invoked; use a call";
  switch (Callee.getIntrinsicID()) {
  case Intrinsic::matrix_multiply:
    return checkMultiply(Call);
  case Intrinsic::matrix_transpose:
    return checkTranspose(Call);
  case Intrinsic::matrix_column_major_load:
    return checkAccess(Call, 0);
  case Intrinsic::matrix_column_major_store:
    return checkAccess(Call, 1);
  default:
    return "there is no such matrix intrinsic";
  }
}

uint64_t widestVector(const Instruction &I) {
  unsigned Elements = elementCount(I.getType());
  for (const Value *Operand : I.operand_values())
    Elements = std::max(Elements, elementCount(Operand->getType()));
  return Elements;
}

} // namespace

Error validateMatrixCode(const Function &F) {
  for (const Instruction &I : instructions(F)) {
    if (widestVector(I) > MaxMatrixElements)
      return errorAt(I, formatv("a matrix of {0} elements is too large; the "
                                "limit is {1} (4096x4096)",
                                widestVector(I), MaxMatrixElements));
    auto *Call = dyn_cast<CallBase>(&I);
    auto *Callee =
        Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
    if (!Callee || !Callee->getName().starts_with("llvm.matrix."))
      continue;
    if (Call->getFunctionType() != Callee->getFunctionType())
      return errorAt(I, "the call does not match the declaration of " +
                            Callee->getName());
    if (Fault Found = checkCall(*Call, *Callee)) {
      Intrinsic::ID Known = Callee->getIntrinsicID();
      StringRef Name =
          Known ? Intrinsic::getBaseName(Known) : Callee->getName();
      return errorAt(I, "invalid " + Name + ": " + *Found);
    }
  }
  return Error::success();
}

} // namespace matlens
