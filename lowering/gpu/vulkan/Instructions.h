// Translates the instructions of a kernel, other than phis and terminators.

#pragma once

#include "lowering/gpu/vulkan/Declarations.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace matlens::spirv {

/// \p In has the instruction's operands, or a call's arguments. \p Lane is the
/// variable that holds the invocation's number.
Id translate(Declarations &D, const llvm::Instruction &I, llvm::ArrayRef<Id> In,
             Id Lane);

/// A value of type \p Ty from the low bits of a 64-bit word.
Id fromWord(Declarations &D, Id Word, llvm::Type *Ty);

} // namespace matlens::spirv
