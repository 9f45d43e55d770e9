#include "analyzer/process/Child.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace matlens {
namespace {

/// The child's end of the pipe that carries the cause of a fatal error.
int CausePipe = -1;

[[noreturn]] void dieOf(const char *Cause) {
  // One short write never blocks, although the parent reads this pipe last.
  [[maybe_unused]] ssize_t Written =
      write(CausePipe, Cause, strnlen(Cause, PIPE_BUF));
  _exit(1);
}

uint64_t mappedBytes() {
  uint64_t Pages = 0;
  std::ifstream("/proc/self/statm") >> Pages;
  return Pages * sys::Process::getPageSizeEstimate();
}

void confine(ChildLimits Limits) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sys::Process::PreventCoreFiles();
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT})
    std::signal(Signal, SIG_DFL);
  alarm(Limits.Time.count());
  if (Limits.MemoryBytes) {
    rlim_t Bytes = mappedBytes() + Limits.MemoryBytes;
    rlimit Memory{Bytes, Bytes};
    setrlimit(RLIMIT_AS, &Memory);
  }

  remove_fatal_error_handler();
  remove_bad_alloc_error_handler();
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { dieOf(Reason); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { dieOf("out of memory"); });
  std::set_new_handler([] { dieOf("out of memory"); });
}

std::string drain(int Pipe) {
  SmallString<0> Bytes;
  cantFail(sys::fs::readNativeFileToEOF(Pipe, Bytes));
  close(Pipe);
  return std::string(Bytes);
}

ChildOutcome failedToStart() {
  return {ChildOutcome::Crashed, "",
          "cannot start a process: " + sys::StrError()};
}

} // namespace

ChildOutcome runInChild(function_ref<void(raw_ostream &)> Work,
                        ChildLimits Limits) {
  int Output[2], Cause[2];
  if (pipe2(Output, O_CLOEXEC) != 0 || pipe2(Cause, O_CLOEXEC) != 0)
    return failedToStart();
  outs().flush();
  pid_t Child = fork();
  if (Child < 0)
    return failedToStart();

  if (Child == 0) {
    CausePipe = Cause[1];
    confine(Limits);
    raw_fd_ostream Stream(Output[1], /*shouldClose=*/false,
                          /*unbuffered=*/true);
    Work(Stream);
    _exit(0);
  }

  close(Output[1]);
  close(Cause[1]);
  ChildOutcome Outcome{ChildOutcome::Crashed, drain(Output[0]),
                       drain(Cause[0])};
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0);
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGALRM) {
    Outcome.How = ChildOutcome::TimedOut;
    Outcome.Cause = formatv("no result after {0} s", Limits.Time.count());
  } else if (WIFSIGNALED(Status)) {
    Outcome.Cause = strsignal(WTERMSIG(Status));
  } else if (WEXITSTATUS(Status) == 0) {
    Outcome.How = ChildOutcome::Finished;
  } else if (Outcome.Cause.empty()) {
    Outcome.Cause = formatv("exit status {0}", WEXITSTATUS(Status));
  }
  return Outcome;
}

} // namespace matlens
