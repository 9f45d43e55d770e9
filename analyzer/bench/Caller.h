// The loop that calls a timed function.

#pragma once

#include "analyzer/Parameters.h"

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace matlens {

inline constexpr llvm::StringLiteral CallerName = "matlens.caller";
/// Takes an address for each argument, and how often to call; at least once.
using Caller = void(void *const *Addresses, uint64_t Times);

/// Refuses a module that could do anything but compute, or that is for another
/// kind of machine.
llvm::Error checkTimeable(const llvm::Module &M);

/// Adds the caller of \p F, and defines the variables that its module lacks.
/// Numbers that \p Given has no value for are 1.
void addCaller(llvm::Function &F, const ParameterValues &Given);

} // namespace matlens
