// The way to a device's runner: a child process, or else the files of a session
// that is carried to another machine.

#pragma once

#include "analyzer/verify/device/Protocol.h"

#include "llvm/Support/Error.h"

namespace matlens::run {

/// What MATLENS_VULKAN_SESSIONS names, if anything.
std::optional<std::string> sessionFolder();

inline constexpr llvm::StringLiteral VulkanRunner = "matlens-vulkan";
inline constexpr llvm::StringLiteral OpenClRunner = "matlens-opencl";

class Runner {
public:
  /// Starts the program that lies beside this one. It ends with this process.
  static llvm::Expected<Runner> start(llvm::StringRef Name);
  /// Reads the replies of the session at Path, or records it if there are none.
  static llvm::Expected<Runner> carried(const std::string &Path);

  bool isLive() const { return Child != nullptr; }
  bool isRecording() const { return !Replies; }

  /// The fields of the reply after the first. There are none while recording,
  /// or if the runner has died.
  llvm::Expected<device::Message> ask(const device::Message &Request);

private:
  struct Reap {
    void operator()(const int *Child) const;
  };

  /// The streams close first, which ends the child.
  std::unique_ptr<int, Reap> Child;
  device::File Requests, Replies;
};

} // namespace matlens::run
