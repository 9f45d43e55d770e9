// Lets one thread run many invocations of a function in turns.

#pragma once

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace matlens::run {

/// Makes a void function return just before each of Pauses, and go on from
/// there when it is called again. All that it must remember lies in Frame,
/// whose size is the result. The frame's first 32 bits say where it stands: N +
/// 1 for pause N, and 0 at the start and at the end.
///
/// The entry block runs on every call. It must define Frame, hold no pause, and
/// end in a plain branch.
uint64_t makeResumable(llvm::Function &F, llvm::Value *Frame,
                       llvm::ArrayRef<llvm::Instruction *> Pauses);

} // namespace matlens::run
