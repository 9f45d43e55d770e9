// All lanes of a kernel run its scalar code alike. That is harmless except
// where it touches memory.

#pragma once

#include "lowering/targets/Builder.h"

namespace matlens {

/// The loads, stores and block copies of \p F that are no part of the graph.
std::vector<llvm::Instruction *> findScalarAccesses(llvm::Function &F,
                                                    const Graph &G);

/// Leaves each scalar store to one lane, shares out each block copy, and orders
/// them all with barriers. Also drops what only an optimizer reads.
void finishKernel(llvm::Function &F, Builder &B, Target Goal,
                  llvm::ArrayRef<llvm::Instruction *> ScalarAccesses);

/// Erases the instructions that have neither an effect nor a user.
void removeUnused(llvm::Function &F);

/// \p Replace writes code in the place of an instruction, which counts as that
/// one did, and returns its value; or else null.
void replaceInstructions(llvm::Function &F,
                         llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &,
                                                          llvm::Instruction &)>
                             Replace);

// Each of these spells out something that a device has no instruction for.

/// Computes bfloat arithmetic in float, so that bfloat is only ever moved.
void expandBfloat(llvm::Function &F);
/// For a CPU: only where the engine's code rounds floats to it.
void expandRoundingToBfloat(llvm::Function &F);
void expandBooleans(llvm::Function &F);
/// Leaves those of doubles.
void expandFma(llvm::Function &F);
void splitUnalignedAccesses(llvm::Function &F);

} // namespace matlens
