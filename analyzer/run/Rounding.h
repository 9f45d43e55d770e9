// A running error analysis: how far a right lowering may stray from each
// floating-point result, given the flags and the slack of the operands.

#pragma once

#include "analyzer/run/Lane.h"

namespace matlens::run {

/// Where element (row, column) of a matrix lies in its flat vector.
struct Strides {
  unsigned Row, Column;

  size_t operator()(size_t R, size_t C) const { return R * Row + C * Column; }
};

/// An M x K by K x N product.
struct Product {
  unsigned M, K, N;
  Strides Left, Right, Result;
};

// Each of these sets the slack of results that are computed already. `reassoc`
// lets a term move from one sum into another, so Depth is the number of
// roundings that a term may then go through.

void boundElementwise(const Operation &Op, unsigned Depth);
void boundProduct(const Operation &Op, const Product &P, unsigned Depth);
void boundReduction(const Operation &Op, unsigned Depth);

/// Applies nnan, ninf and nsz to lanes that an instruction only passes on.
void applyFlags(const llvm::Instruction &I, llvm::MutableArrayRef<Lane> Lanes);

} // namespace matlens::run
