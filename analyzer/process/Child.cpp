#include "analyzer/process/Child.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace matlens {
namespace {

/// Where the child writes the cause of a fatal error.
int CauseFile = -1;

[[noreturn]] void dieOf(const char *Cause) {
  [[maybe_unused]] ssize_t Written = write(CauseFile, Cause, strlen(Cause));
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

/// A file in memory. Unlike a pipe it needs no reader while the child runs.
class Channel {
public:
  Channel() = default;
  Channel(const Channel &) = delete;
  Channel &operator=(const Channel &) = delete;
  ~Channel() { close(File); }

  std::string read() const {
    SmallString<0> Bytes;
    lseek(File, 0, SEEK_SET);
    cantFail(sys::fs::readNativeFileToEOF(File, Bytes));
    return std::string(Bytes);
  }

  const int File = memfd_create("matlens", MFD_CLOEXEC);
};

class Child {
public:
  Child(function_ref<void(raw_ostream &)> Work, ChildLimits Limits,
        bool HoldMessages)
      : Limits(Limits) {
    outs().flush();
    if (Output.File >= 0 && Cause.File >= 0 && Messages.File >= 0)
      Id = fork();
    if (Id != 0)
      return;
    CauseFile = Cause.File;
    if (HoldMessages)
      dup2(Messages.File, STDERR_FILENO);
    confine(Limits);
    raw_fd_ostream Stream(Output.File, /*shouldClose=*/false,
                          /*unbuffered=*/true);
    Work(Stream);
    _exit(0);
  }

  /// Negative if it did not start.
  pid_t id() const { return Id; }

  ChildOutcome outcome(int Status) const {
    ChildOutcome Outcome{ChildOutcome::Crashed, Output.read(), Cause.read(),
                         Messages.read()};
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

private:
  ChildLimits Limits;
  Channel Output, Cause, Messages;
  pid_t Id = -1;
};

ChildOutcome failedToStart() {
  return {ChildOutcome::Crashed, "",
          "cannot start a process: " + sys::StrError()};
}

} // namespace

ChildOutcome runInChild(function_ref<void(raw_ostream &)> Work,
                        ChildLimits Limits) {
  Child Only(Work, Limits, /*HoldMessages=*/false);
  if (Only.id() < 0)
    return failedToStart();
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Only.id(), &Status, 0);
  return Only.outcome(Status);
}

void runInChildren(size_t Count, unsigned AtOnce,
                   function_ref<void(size_t, raw_ostream &)> Work,
                   function_ref<void(size_t, ChildOutcome)> Done) {
  std::map<pid_t, std::pair<size_t, std::unique_ptr<Child>>> Running;
  for (size_t Next = 0; Next < Count || !Running.empty();) {
    if (Next < Count && Running.size() < AtOnce) {
      auto New = std::make_unique<Child>(
          [&](raw_ostream &OS) { Work(Next, OS); }, ChildLimits(), Count > 1);
      if (pid_t Id = New->id(); Id > 0) {
        Running[Id] = {Next++, std::move(New)};
        continue;
      }
      // Otherwise it gets another try when a child has made room.
      if (Running.empty()) {
        Done(Next++, failedToStart());
        continue;
      }
    }
    int Status = 0;
    auto Ended =
        Running.extract(sys::RetryAfterSignal(-1, waitpid, -1, &Status, 0));
    if (Ended)
      Done(Ended.mapped().first, Ended.mapped().second->outcome(Status));
  }
}

} // namespace matlens
