// Rewrites emitted code instruction by instruction, and keeps its tags.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Instruction;
class Value;
} // namespace llvm

namespace matlens {

/// \p Replace writes code in the place of an instruction, which counts as that
/// one did, and returns its value; or else null.
void replaceInstructions(llvm::Function &F,
                         llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &,
                                                          llvm::Instruction &)>
                             Replace);

} // namespace matlens
