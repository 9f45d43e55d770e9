#include "analyzer/support/Child.h"

#include "analyzer/support/MemoryFile.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <forward_list>
#include <fstream>
#include <malloc.h>
#include <map>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace matlens {
namespace {

/// Where the child writes the cause of a fatal error.
int CauseFile = -1;

/// As a shell has it, for a program that cannot be run.
constexpr int CannotRun = 127;

bool WatchesOutput = false;

[[noreturn]] void dieOf(const char *Cause, int Status = 1) {
  [[maybe_unused]] ssize_t Written = write(CauseFile, Cause, strlen(Cause));
  _exit(Status);
}

/// Waits for a child, or with -1 for any, and returns which has ended.
pid_t waitFor(pid_t Id, int &Status) {
  if (!WatchesOutput)
    return sys::RetryAfterSignal(-1, waitpid, Id, &Status, 0);
  // SIGCHLD is held back, but for the moments in which it can end the poll.
  sigset_t Ending, Before;
  sigemptyset(&Ending);
  sigaddset(&Ending, SIGCHLD);
  sigprocmask(SIG_BLOCK, &Ending, &Before);
  sigset_t Polling = Before;
  sigdelset(&Polling, SIGCHLD);
  pid_t Ended;
  while ((Ended = waitpid(Id, &Status, WNOHANG)) == 0) {
    pollfd Output{STDOUT_FILENO, 0, 0};
    if (ppoll(&Output, 1, nullptr, &Polling) > 0) {
      std::signal(SIGPIPE, SIG_DFL);
      raise(SIGPIPE);
      _exit(1);
    }
  }
  sigprocmask(SIG_SETMASK, &Before, nullptr);
  return Ended;
}

/// Under an inherited SIG_IGN, children would vanish without their status.
void hearOfChildren() {
  struct sigaction Wake = {};
  Wake.sa_handler = [](int) {};
  Wake.sa_flags = SA_RESTART;
  sigaction(SIGCHLD, &Wake, nullptr);
}

uint64_t mappedBytes() {
  uint64_t Pages = 0;
  std::ifstream("/proc/self/statm") >> Pages;
  return Pages * sys::Process::getPageSizeEstimate();
}

void confine(pid_t Parent, ChildLimits Limits) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Parent)
    _exit(1);
  WatchesOutput = false;
  sys::Process::PreventCoreFiles();
  for (int Signal :
       {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGALRM})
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

class Child {
public:
  /// \p Work gets the file for its output.
  Child(function_ref<void(int)> Work, ChildLimits Limits, bool HoldMessages)
      : Limits(Limits) {
    outs().flush();
    hearOfChildren();
    pid_t Parent = getpid();
    if (Output.descriptor() >= 0 && Cause.descriptor() >= 0 &&
        Messages.descriptor() >= 0)
      Id = fork();
    if (Id != 0)
      return;
    CauseFile = Cause.descriptor();
    if (HoldMessages)
      dup2(Messages.descriptor(), STDERR_FILENO);
    confine(Parent, Limits);
    Work(Output.descriptor());
    _exit(0);
  }

  /// Negative if it did not start.
  pid_t id() const { return Id; }

  ChildOutcome outcome(int Status) const {
    ChildOutcome Outcome{ChildOutcome::Crashed, Output.read(), Cause.read(),
                         Messages.read()};
    if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGALRM) {
      Outcome.How = ChildOutcome::TimedOut;
      Outcome.Cause = formatv("{0}{1} s", TimeLimitCause, Limits.Time.count());
    } else if (WIFSIGNALED(Status)) {
      Outcome.Cause = strsignal(WTERMSIG(Status));
    } else if (WEXITSTATUS(Status) == 0) {
      Outcome.How = ChildOutcome::Finished;
    } else if (!Outcome.Cause.empty()) {
      if (WEXITSTATUS(Status) == CannotRun)
        Outcome.How = ChildOutcome::NotStarted;
    } else {
      Outcome.How = ChildOutcome::Failed;
      Outcome.Cause = formatv("exit status {0}", WEXITSTATUS(Status));
    }
    return Outcome;
  }

private:
  ChildLimits Limits;
  MemoryFile Output, Cause, Messages;
  pid_t Id = -1;
};

ChildOutcome failedToStart() {
  return {ChildOutcome::NotStarted, "",
          "cannot start a process: " + sys::StrError()};
}

std::unique_ptr<raw_ostream> streamTo(int File) {
  return std::make_unique<raw_fd_ostream>(File, /*shouldClose=*/false,
                                          /*unbuffered=*/true);
}

ChildOutcome finish(const Child &Only) {
  if (Only.id() < 0)
    return failedToStart();
  int Status = 0;
  waitFor(Only.id(), Status);
  return Only.outcome(Status);
}

} // namespace

ChildOutcome runInChild(function_ref<void(raw_ostream &)> Work,
                        ChildLimits Limits) {
  return finish(Child([&](int File) { Work(*streamTo(File)); }, Limits,
                      /*HoldMessages=*/false));
}

ChildOutcome runProgram(ArrayRef<std::string> Command,
                        const ProgramOptions &Opts) {
  auto Start = [&](int File) {
    MemoryFile Input(Opts.Input);
    dup2(Input.descriptor(), STDIN_FILENO);
    dup2(File, STDOUT_FILENO);
    std::vector<char *> Words;
    for (const std::string &Word : Command)
      Words.push_back(const_cast<char *>(Word.c_str()));
    Words.push_back(nullptr);
    execv(Words[0], Words.data());
    dieOf(strerror(errno), CannotRun);
  };
  return finish(Child(Start, Opts.Limits, Opts.HoldMessages));
}

void useUpFreeMemory() {
  // The smallest request takes a chunk of four words.
  static std::forward_list<char> Taken;
  for (size_t Left = mallinfo2().fordblks / (4 * sizeof(void *)); Left != 0;
       --Left)
    Taken.push_front(0);
}

void endWithReaderOfOutput() {
  struct stat Output = {};
  WatchesOutput =
      fstat(STDOUT_FILENO, &Output) == 0 && S_ISFIFO(Output.st_mode);
}

void runInChildren(size_t Count, unsigned AtOnce,
                   function_ref<void(size_t, raw_ostream &)> Work,
                   function_ref<void(size_t, ChildOutcome)> Done) {
  std::map<pid_t, std::pair<size_t, std::unique_ptr<Child>>> Running;
  for (size_t Next = 0; Next < Count || !Running.empty();) {
    if (Next < Count && Running.size() < AtOnce) {
      auto New = std::make_unique<Child>(
          [&](int File) { Work(Next, *streamTo(File)); }, ChildLimits(),
          /*HoldMessages=*/true);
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
    if (auto Ended = Running.extract(waitFor(-1, Status)))
      Done(Ended.mapped().first, Ended.mapped().second->outcome(Status));
  }
}

} // namespace matlens
