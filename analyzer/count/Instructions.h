// What one execution of one instruction counts; docs/counts.md has the rules.

#pragma once

#include "analyzer/report/Whole.h"
#include "lowering/schedule/Machine.h"

namespace matlens {

/// In a kernel, the bytes and the arithmetic are one lane's. Not for a block
/// move, or for the instructions of a matrix unit.
report::Work workOf(const llvm::Instruction &I, const Machine &Cpu);
/// All runs of a block move, which move \p Bytes between them.
report::Work workOfBlockMove(const llvm::Instruction &Move, uint64_t Runs,
                             uint64_t Bytes, const Machine &Cpu);

/// The values whose product says how much one execution does, if any do.
llvm::SmallVector<const llvm::Value *, 3> factorsOf(const llvm::Instruction &I);
/// A measure that is the same for a loop and for its vector version: the
/// elements that are computed, and the bytes that are moved.
uint64_t elementsOfWork(const llvm::Instruction &I);

/// An intrinsic that loads or stores vectors.
bool accessesVectors(const llvm::Instruction &I);
/// What a scalable vector's length is multiplied by, at the least.
unsigned vectorScaleOf(const llvm::Function &F);

} // namespace matlens
