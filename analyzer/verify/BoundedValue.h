// The literal reading keeps every value as an array of lanes: one scalar each,
// with how far a right lowering may stray from it.

#pragma once

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVector.h"

#include <limits>

namespace llvm {
class Constant;
class DataLayout;
class Instruction;
class Type;
} // namespace llvm

namespace matlens::run {

/// Any bits are right: poison, undef, or an outcome that rounding may flip.
inline constexpr double Unknown = std::numeric_limits<double>::infinity();
/// The value is exact, but it is a zero that may have either sign.
inline constexpr double SignOnly = std::numeric_limits<double>::denorm_min();

struct alignas(16) BoundedValue {
  static constexpr unsigned MaxWidth = 128;

  /// The scalar as the host stores it. Compiled code reads and writes this.
  uint64_t Words[2] = {0, 0};
  /// 0 if exact, else SignOnly, Unknown or a bound on the absolute error. Only
  /// finite floating-point values have a bound.
  double Slack = 0;
  /// For a scalar sum that may be reordered: the sum of its terms' magnitudes,
  /// and their number. Else 0.
  float Mass = 0;
  uint32_t Terms = 0;

  bool known() const { return Slack != Unknown; }
};

inline constexpr BoundedValue UnknownValue{.Slack = Unknown};

/// One execution of an instruction.
struct Operation {
  const llvm::Instruction &Inst;
  llvm::SmallVector<llvm::ArrayRef<BoundedValue>, 6> In;
  llvm::MutableArrayRef<BoundedValue> Out;

  /// A scalar operand stands for all lanes.
  const BoundedValue &in(unsigned Operand, size_t Index) const {
    return In[Operand][In[Operand].size() == 1 ? 0 : Index];
  }
};

/// A scalar or a vector inside a value, at a byte offset in memory.
struct Part {
  llvm::Type *Element;
  unsigned Count;
  uint64_t Offset;
};

llvm::SmallVector<Part, 1> partsOf(llvm::Type *Ty, const llvm::DataLayout &DL);
size_t laneCount(llvm::Type *Ty, const llvm::DataLayout &DL);
unsigned widthOf(const llvm::Type *Scalar);

BoundedValue valueOf(const llvm::APInt &Bits);
/// Null and whatever does not fold to a number are unknown.
BoundedValue valueOf(llvm::Constant *Scalar, const llvm::DataLayout &DL);

llvm::APInt bitsOf(const BoundedValue &L, const llvm::Type *Scalar);
llvm::APFloat floatOf(const BoundedValue &L, const llvm::Type *Scalar);
/// Exact up to double; wider types keep their range and 53 bits.
long double realOf(const BoundedValue &L, const llvm::Type *Scalar);
bool isNaN(const BoundedValue &L, const llvm::Type *Scalar);

} // namespace matlens::run
