// OpSubgroupMatrixMultiplyAccumulateINTEL, after the specification of
// SPV_INTEL_subgroup_matrix_multiply_accumulate, in the forms with 32-bit sums
// that its OpenCL environment lists.
//
// Lane n holds column n of B, of C and of the result, with low rows first. The
// lanes share A by columns. For int8 on 16 lanes:
//
//                lane 0        lane 1             lane 15
//     A[m]       a(m,0..1)     a(m,2..3)    ...   a(m,30..31)
//     B[j]       b(4j..4j+3,0) b(4j..4j+3,1)      b(4j..4j+3,15)
//
// tf32 has more lanes than columns: lanes 0-7 hold the even rows, 8-15 the odd.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <array>

namespace llvm {
class CallInst;
} // namespace llvm

namespace matlens::run {

/// What one lane passes, as the host stores it. The result replaces C.
struct LaneOperands {
  std::array<uint8_t, 32> A{}, B{}, C{};
};

class SubgroupMultiply {
public:
  /// The error says what is illegal about the call on so many lanes.
  static llvm::Expected<SubgroupMultiply> read(const llvm::CallInst &Call,
                                               unsigned Lanes);

  void run(llvm::MutableArrayRef<LaneOperands> Lanes) const;

private:
  uint32_t Flags = 0;
  unsigned M = 0, K = 0;
  /// Null for integers.
  float (*ToFloat)(uint32_t Bits) = nullptr;
};

} // namespace matlens::run
