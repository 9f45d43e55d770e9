// What one execution of one instruction counts; docs/counts.md has the rules.

#pragma once

#include "analyzer/report/Counts.h"
#include "lowering/schedule/Machine.h"

namespace llvm {
class MemIntrinsic;
} // namespace llvm

namespace matlens {

/// All runs of a `memcpy` or `memset`, which move \p Bytes between them.
report::Counts countBlockMove(const llvm::MemIntrinsic &Move, uint64_t Runs,
                              uint64_t Bytes, const Machine &Cpu);

/// Everything but `macs`, which the instruction alone does not tell. In a
/// kernel, the bytes are one lane's. Not for the instructions of a matrix unit.
report::Counts countInstruction(const llvm::Instruction &I, const Machine &Cpu);

} // namespace matlens
