// A matrix in memory, and the loads and stores of its strips.

#pragma once

#include "lowering/emit/Registers.h"

namespace matlens {

/// Element (r, c) lies at Base + r * RowBytes + c * ColumnBytes.
struct View {
  llvm::Value *Base;
  llvm::Type *Element;
  /// Wider than Element where that does not fill whole bytes of a temporary.
  llvm::Type *Stored;
  uint64_t RowBytes;
  /// Of the pointer's index type.
  llvm::Value *ColumnBytes;
  llvm::Align Alignment;
  bool Volatile = false;
  /// If not 0, a run-time ColumnBytes is a multiple of this, not just of
  /// RowBytes.
  uint64_t ColumnMultiple = 0;

  /// What a load or store reaches. Only a contiguous one can take a shape other
  /// than its own.
  static View ofAccess(Builder &B, const Node &LoadOrStore, Shape Size);
  static View ofTemporary(Builder &B, llvm::Value *Base, llvm::Type *Element,
                          Shape Size);

  /// The view whose first element is (Row, Column) of this one.
  View from(Builder &B, Index Row, Index Column) const;

  /// \p S is a strip of the matrix of shape \p Size that starts at Base.
  llvm::Value *load(Builder &B, Shape Size, Strip S) const;
  void store(Builder &B, Shape Size, Strip S, llvm::Value *V) const;
  void store(Builder &B, const Window &W,
             llvm::ArrayRef<llvm::Value *> Strips) const;

  /// Whether any byte between the first and last elements of the two is shared.
  llvm::Value *overlaps(Builder &B, Shape Size, const View &Other,
                        Shape OtherSize) const;
};

} // namespace matlens
