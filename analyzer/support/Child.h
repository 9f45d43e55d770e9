// Runs work that may crash, hang or abort in a child process. LLVM's back ends
// and readers end the process on some inputs, and so may the code under test.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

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

/// How the cause of a child that has run out of time starts.
inline constexpr llvm::StringLiteral TimeLimitCause = "no result after ";

struct ChildOutcome {
  /// Failed is an exit status other than 0.
  enum Ending {
    Finished,
    Failed,
    Crashed,
    TimedOut,
    NotStarted
  } How = Finished;
  /// What the work wrote, up to the end.
  std::string Output;
  /// Unless it finished: the signal, or the message of LLVM's fatal error.
  std::string Cause;
  /// Its standard error, if that was held back.
  std::string Messages;
};

/// Forks, so the work sees the caller's memory and changes none of it. The
/// stream is unbuffered. The caller must have no other threads.
ChildOutcome runInChild(llvm::function_ref<void(llvm::raw_ostream &)> Work,
                        ChildLimits Limits = {});

struct ProgramOptions {
  /// Its standard input.
  llvm::StringRef Input;
  bool HoldMessages = false;
  ChildLimits Limits;
};

/// Runs a program, whose path is the first word, and takes its standard output.
/// Like any child it ends with this process, and nothing touches the disk.
ChildOutcome runProgram(llvm::ArrayRef<std::string> Command,
                        const ProgramOptions &Opts = {});

/// From now on, this process ends by SIGPIPE as soon as nothing reads its
/// standard output, and does not first wait for its children.
void endWithReaderOfOutput();

/// Runs \p Count pieces of work, \p AtOnce at a time, and hands over each
/// outcome as it ends. Their messages are held back, so that they do not mix.
/// The caller must have no other children either.
void runInChildren(size_t Count, unsigned AtOnce,
                   llvm::function_ref<void(size_t, llvm::raw_ostream &)> Work,
                   llvm::function_ref<void(size_t, ChildOutcome)> Done);

/// For a child that will start many children of its own. Each of those would
/// else allocate from holes all over the heap, and copy a page for each.
void useUpFreeMemory();

} // namespace matlens
