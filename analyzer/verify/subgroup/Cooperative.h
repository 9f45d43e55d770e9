// The instructions of SPV_KHR_cooperative_matrix, after its specification and
// Vulkan's rules for it. How the lanes share a matrix is hidden from a kernel,
// so here a matrix lies in one place, and the kernel holds its address.

#pragma once

#include "analyzer/verify/Watch.h"

namespace llvm {
class CallInst;
class Type;
} // namespace llvm

namespace matlens::run {

class CooperativeOp {
public:
  /// The operands of one lane, each widened to 64 bits.
  using Operands = std::array<uint64_t, 4>;

  static bool isMatrix(const llvm::Type *Ty);
  /// Nothing if the call is none of these instructions.
  static std::optional<CooperativeOp> read(const llvm::CallInst &Call);

  /// Returns the address of the result. Faults go to \p W.
  uint64_t run(const Operands &In, Watcher &W);

private:
  enum Kind { Fill, Load, Store, Multiply };
  struct Matrix {
    const llvm::Type *Element = nullptr;
    unsigned Rows = 0, Columns = 0;
    /// Column by column.
    std::vector<uint32_t> Bits;
  };

  static void transfer(Matrix &M, uint64_t Address, uint64_t Layout,
                       uint64_t Stride, bool Writes, Watcher &W);
  static void multiply(Matrix &Result, const Operands &In, Watcher &W);

  Kind Does = Fill;
  /// They take turns, since a loop may still hold the last one.
  std::array<Matrix, 3> Results;
  unsigned Runs = 0;
};

} // namespace matlens::run
