// Compares the memory that the lowered code left with the literal reading's.

#pragma once

#include "analyzer/verify/Memory.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace matlens::run {

/// How much of what the original wrote a lowering can get wrong.
struct Coverage {
  uint64_t WrittenBytes = 0, KnownBytes = 0;
};

struct Comparison {
  /// The first one; empty if there is none.
  std::string Difference;
  /// Over the elements that have an error bound.
  std::optional<double> LargestError, ShareOfBound;
};

Coverage coverageOf(Memory &Mem);

/// The lowered code must have run since Memory::install().
Comparison compare(Memory &Mem, llvm::LLVMContext &Context);

} // namespace matlens::run
