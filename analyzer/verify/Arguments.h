// Gives a kernel the arguments of the case that the literal reading has drawn.

#pragma once

#include "analyzer/verify/Harness.h"

namespace matlens::run {

struct ArgumentWord {
  /// A scalar lies in the low end.
  uint64_t Bits = 0;
  bool IsAddress = false;
};

/// One word for each argument. Adds buffers for scratch and constants, so call
/// this before Memory::install().
llvm::Expected<std::vector<ArgumentWord>>
bindArguments(const Launch &How, const Harness &H, Memory &Mem);

} // namespace matlens::run
