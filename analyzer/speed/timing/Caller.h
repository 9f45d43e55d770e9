// The loop that calls a timed function.

#pragma once

#include "analyzer/support/Parameters.h"
#include "analyzer/verify/LazyBuffers.h"

#include "llvm/Support/Error.h"

#include <chrono>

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

/// The memory that the caller's addresses lead to, for \p Original and any
/// lowering of it.
run::LazyBuffers buffersFor(const llvm::Function &Original);

struct IdleRegions {
  /// As a list; empty if all have run.
  std::string Names;
  bool AreAll = false;
};
/// Calls a copy of \p F once, in a child, as its caller would, and finds which
/// of its marked regions do not run.
IdleRegions findIdleRegions(const llvm::Function &F,
                            const ParameterValues &Given,
                            run::LazyBuffers &Memory,
                            std::chrono::seconds TimeLimit);

} // namespace matlens
