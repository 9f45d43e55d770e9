#include "analyzer/verify/device/Runner.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace matlens::device;

namespace matlens::run {

std::optional<std::string> sessionFolder() {
  std::optional<std::string> Folder =
      sys::Process::GetEnv("MATLENS_VULKAN_SESSIONS");
  return Folder == "" ? std::nullopt : Folder;
}

void Runner::Reap::operator()(const int *Child) const {
  sys::RetryAfterSignal(-1, waitpid, *Child, nullptr, 0);
  delete Child;
}

Expected<Runner> Runner::start(StringRef Name) {
  SmallString<128> Program =
      sys::path::parent_path(sys::fs::getMainExecutable("", nullptr));
  sys::path::append(Program, Name);
  if (!sys::fs::can_execute(Program))
    return createStringError(
        Name + " is missing; it is built where CMake finds its loader and "
               "recent headers, such as those in environment-spirv.yml");
  int Down[2], Up[2];
  pid_t Started =
      pipe2(Down, O_CLOEXEC) == 0 && pipe2(Up, O_CLOEXEC) == 0 ? fork() : -1;
  if (Started < 0)
    return createStringError("cannot start " + Name + ": " + sys::StrError());
  if (Started == 0) {
    // A kernel that never returns must not outlive the time limit.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(Down[0], STDIN_FILENO);
    dup2(Up[1], STDOUT_FILENO);
    execl(Program.c_str(), Program.c_str(), "serve", nullptr);
    _exit(1);
  }
  close(Down[0]);
  close(Up[1]);
  Runner R;
  R.Child.reset(new int(Started));
  R.Requests.reset(fdopen(Down[1], "w"));
  R.Replies.reset(fdopen(Up[0], "r"));
  return R;
}

Expected<Runner> Runner::carried(const std::string &Path) {
  Runner R;
  R.Replies.reset(std::fopen((Path + RepliesSuffix).c_str(), "re"));
  if (R.Replies)
    return R;
  R.Requests.reset(std::fopen((Path + RequestsSuffix).c_str(), "we"));
  if (!R.Requests)
    return createFileError(Path + RequestsSuffix, errnoAsErrorCode());
  return R;
}

Expected<Message> Runner::ask(const Message &Request) {
  auto *Before = std::signal(SIGPIPE, SIG_IGN);
  bool Sent = !Requests || send(Requests.get(), Request);
  std::signal(SIGPIPE, Before);
  if (isRecording() && !Sent)
    return createStringError("cannot record the session: " + sys::StrError());
  std::optional<Message> Reply =
      isRecording() ? std::nullopt : receive(Replies.get());
  if (!Reply)
    return Message();
  if (!Reply->front().empty())
    return createStringError(Reply->front());
  return Message(Reply->begin() + 1, Reply->end());
}

} // namespace matlens::run
