// The instructions of matrix units, whoever wrote them.

#pragma once

#include "lowering/graph/Graph.h"

namespace matlens {

struct UnitInstruction {
  enum { Zero, Load, Store, Multiply } Does;
  /// Of the tile or of the sums, in the unit's own terms.
  Shape Size;
  llvm::Type *Element;
  llvm::Value *Pointer = nullptr;
  /// The bytes that it moves or the multiply-adds that it performs: Scale times
  /// the product of the Factors, over Divisor.
  uint64_t Scale = 0;
  llvm::SmallVector<llvm::Value *, 3> Factors;
  uint64_t Divisor = 1;
  /// Its shape is in a tile configuration, and was taken to be the largest.
  bool Guessed = false;
};

std::optional<UnitInstruction> asUnitInstruction(const llvm::Instruction &I,
                                                 unsigned Subgroup);

/// If \p V is a phi of AMX tiles, which clang types as flat vectors: the
/// instruction that gives it its shape.
std::optional<UnitInstruction> tileBehind(const llvm::Value &V);

/// Adds a node for each unit instruction of the user's, and for the vector code
/// that is connected to one.
void addHandWritten(llvm::Function &F, Graph &G, unsigned Subgroup);

} // namespace matlens
