// A matrix in registers, and the shuffles that rearrange it.

#pragma once

#include "lowering/emit/Builder.h"

namespace matlens {

/// Neighbouring elements of a flat matrix that share a register. One lane is a
/// scalar.
struct Strip {
  unsigned Offset;
  unsigned Lanes;
};

/// Each column starts a new strip, but a single row lies along them.
llvm::SmallVector<Strip> cutIntoStrips(Shape Size, unsigned Lanes);

/// One element of a register. A null register stands for poison.
struct Lane {
  llvm::Value *Register = nullptr;
  unsigned Position = 0;
};

/// Builds a strip from any lanes, with no code if it exists already.
llvm::Value *assemble(Builder &B, llvm::ArrayRef<Lane> Lanes);
llvm::Value *broadcast(Builder &B, llvm::Value *Scalar, unsigned Lanes);
/// Joins strips into one vector, even if it has only one element.
llvm::Value *concatenate(Builder &B, Values Strips);

/// Strips of any widths, in the order of the flat matrix.
class RegisterMatrix {
public:
  RegisterMatrix() = default;
  explicit RegisterMatrix(llvm::ArrayRef<llvm::Value *> Strips);

  llvm::ArrayRef<llvm::Value *> strips() const { return Strips; }
  Lane laneAt(unsigned Offset) const;
  /// Takes every \p Step-th element.
  llvm::Value *read(Builder &B, Strip S, unsigned Step = 1) const;
  /// \p Size is the shape before.
  RegisterMatrix transposed(Builder &B, Shape Size, unsigned Lanes) const;

private:
  Values Strips;
  llvm::SmallVector<unsigned> Offsets;
};

} // namespace matlens
