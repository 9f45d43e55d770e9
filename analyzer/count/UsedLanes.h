// Which lanes of a function's vectors reach a store, a call or its result. The
// others only fill a register, and are no work on data.

#pragma once

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace matlens {

/// For each vector that is computed lane by lane, or is moved between lanes.
using UsedLanes = llvm::DenseMap<const llvm::Instruction *, llvm::APInt>;

UsedLanes findUsedLanes(const llvm::Function &F);

} // namespace matlens
