// What a function's own tests say about its inputs. Drawn one by one, two sizes
// that must be equal seldom are, and a loop from `begin` never meets its `end`.

#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace matlens::run {

/// Each input is known by the load that reads it.
struct Relations {
  /// Two pointers into one array.
  struct PointerPair {
    const llvm::Instruction *Begin, *End;
    uint64_t ElementBytes;
  };

  /// Integers that are tested for being equal.
  llvm::EquivalenceClasses<const llvm::Instruction *> Equal;
  /// The numbers that an integer is tested against, as a mode or a flag is.
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallSetVector<uint64_t, 4>>
      Landmarks;
  /// Where an integer is several fields, as a small struct in a register is.
  llvm::DenseMap<const llvm::Instruction *, unsigned> FieldBits;
  /// By either of the two.
  llvm::DenseMap<const llvm::Instruction *, PointerPair> Pairs;
};

Relations findRelations(const llvm::Module &M);

} // namespace matlens::run
