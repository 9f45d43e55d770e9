// A running error analysis: how far a right lowering may stray from each
// floating-point result, given the flags and the slack of the operands.

#pragma once

#include "analyzer/verify/BoundedValue.h"
#include "lowering/support/Options.h"

namespace matlens::run {

/// Where element (row, column) of a matrix lies in its flat vector.
struct Strides {
  unsigned Row, Column;

  size_t operator()(size_t R, size_t C) const { return R * Row + C * Column; }
};

/// An M x K by K x N product.
struct ProductLayout {
  unsigned M, K, N;
  Strides Left, Right, Result;
};

/// One matrix in a chain of products.
struct Factor {
  llvm::ArrayRef<BoundedValue> Lanes;
  unsigned Rows, Columns;
  Strides At;
};

/// What a lowering may do beyond what the flags of one instruction allow.
struct Freedom {
  /// `reassoc` lets a term move from one sum into another. This is the number
  /// of roundings that it may then go through.
  unsigned Depth = 0;
  /// As in VerifyOptions. For an elementwise operation: it is a step of a loop
  /// that a unit may run.
  bool MatrixUnit = false;
  std::optional<UnitType> Narrow;
  /// Any operation may flush denormals, and quotients and functions are
  /// estimates.
  bool Vulkan = false;
};

// Each of these sets the slack of results that are computed already.

void boundElementwise(const Operation &Op, const Freedom &Given);
void boundProduct(const Operation &Op, const ProductLayout &P,
                  const Freedom &Given);
/// Widens the slack of a chain's last product to that of any other brackets.
void boundChain(const Operation &Op, llvm::ArrayRef<Factor> Factors,
                Strides Result, const Freedom &Given);
void boundReduction(const Operation &Op, const Freedom &Given);

/// Applies nnan, ninf and nsz to lanes that an instruction only passes on.
void applyFlags(const llvm::Instruction &I,
                llvm::MutableArrayRef<BoundedValue> Lanes);

} // namespace matlens::run
