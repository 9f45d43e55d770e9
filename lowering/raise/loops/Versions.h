// Splits the way into a nest in two:
//
//   preheader -> condition -> ... -> overlap? -> raised code -> exit
//                    |                  |                        ^
//                    +------------------+------> the loops ------+

#pragma once

#include "lowering/raise/loops/Steps.h"

namespace matlens::loops {

struct Versions {
  /// The branches into the fallback.
  llvm::SmallVector<llvm::BranchInst *> Guards;
  /// The block of the raised code.
  llvm::BasicBlock *Raised;
  /// By symbol: what the guard computes for it.
  llvm::DenseMap<llvm::Value *, llvm::Value *> Bound;
  /// Values of the loops, and what later code is to read in their place once
  /// the raised side has run. Their uses are not yet changed.
  llvm::SmallVector<std::pair<llvm::Instruction *, llvm::Value *>> HandedOn;
};

/// Emits the tests of the conditions and the values of the symbols, and moves
/// the anchors into the function.
Versions makeVersions(const Nest &N, Symbols &Inputs, const Facts &Of);

} // namespace matlens::loops
