// Runs work that may crash, hang or abort in a child process. LLVM's back ends
// and readers end the process on some inputs, and so may the code under test.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <chrono>
#include <cstdint>
#include <string>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

/// 0 means no limit.
struct ChildLimits {
  std::chrono::seconds Time{0};
  /// Address space beyond what the parent has mapped already.
  uint64_t MemoryBytes = 0;
};

struct ChildOutcome {
  enum Ending { Finished, Crashed, TimedOut } How = Finished;
  /// What the work wrote, up to the end.
  std::string Output;
  /// Unless it finished: the signal, or the message of LLVM's fatal error.
  std::string Cause;
};

/// Forks, so the work sees the caller's memory and changes none of it. The
/// stream is unbuffered. The caller must have no other threads.
ChildOutcome runInChild(llvm::function_ref<void(llvm::raw_ostream &)> Work,
                        ChildLimits Limits = {});

} // namespace matlens
