// Which IR instructions the graph can express, and how to read them.

#pragma once

#include "lowering/graph/Graph.h"

#include "llvm/Support/Alignment.h"

namespace matlens {

/// A fixed vector of integers or floats.
bool canBeMatrix(const llvm::Type *Ty);
unsigned elementCount(const llvm::Type *Ty);
/// An element of 8, 16, 32 or 64 bits, which vector registers can hold.
bool isRegularElement(const llvm::Type *Element);

bool isMatrixIntrinsic(const llvm::Value &V);
/// Size argument \p Index of a matrix intrinsic, counted from the first size.
unsigned sizeArgument(const llvm::Instruction &Call, unsigned Index);

/// The scalar that an instruction repeats in every element, or null.
llvm::Value *splattedScalar(const llvm::Value &V);
/// The `insertelement` half of a splat.
bool onlyFeedsSplats(const llvm::Instruction &I);

/// Nothing for an instruction that the engine must leave as it is.
std::optional<Op> classify(const llvm::Instruction &I);
llvm::SmallVector<llvm::Value *, 3> matrixOperands(const llvm::Instruction &I);

/// Where a load or store finds element (r, c):
/// Pointer + r * RowBytes + c * Stride * RowBytes.
struct Access {
  llvm::Value *Pointer = nullptr;
  /// In elements, unsigned. Null for a plain load or store.
  llvm::Value *Stride = nullptr;
  uint64_t RowBytes = 0;
  llvm::Align Alignment;
  bool Volatile = false;
  /// No gaps between the columns, so that any shape can be laid over it.
  bool Contiguous = true;
};

Access accessOf(const Node &LoadOrStore);

} // namespace matlens
