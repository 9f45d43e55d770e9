// Tells a function's work on data from its address arithmetic and loop control.

#pragma once

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Function;
class Instruction;
class LoopInfo;
} // namespace llvm

namespace matlens {

class DataWork {
public:
  DataWork() = default;
  DataWork(const llvm::Function &F, const llvm::LoopInfo &Loops);

  bool contains(const llvm::Instruction &I) const { return Data.contains(&I); }
  /// A load or a store whose address a loop moves.
  bool isElement(const llvm::Instruction &I) const {
    return Elements.contains(&I);
  }
  /// An address, a length or the end of a loop depends on it.
  bool steers(const llvm::Instruction &I) const { return Control.contains(&I); }

private:
  llvm::DenseSet<const llvm::Instruction *> Data, Elements, Control;
};

} // namespace matlens
