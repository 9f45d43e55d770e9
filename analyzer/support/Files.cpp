#include "analyzer/support/Files.h"

#include "analyzer/support/Reads.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <variant>

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {
namespace {

/// As many as Linux follows.
constexpr unsigned MaxLinks = 40;

/// Stops at the limit, which a pipe or a device cannot announce beforehand.
Expected<std::string> readUpToLimit(sys::fs::file_t File) {
  std::string Bytes;
  std::array<char, 1 << 16> Chunk;
  while (Bytes.size() <= MaxInputBytes) {
    Expected<size_t> Count = sys::fs::readNativeFile(File, Chunk);
    if (!Count)
      return Count.takeError();
    if (*Count == 0)
      break;
    Bytes.append(Chunk.data(), *Count);
  }
  return Bytes;
}

/// Where the links from \p Path end: at one of this process's descriptors, or
/// at a name that need not exist.
std::variant<int, fs::path> followLinks(const std::string &Path) {
  if (Path == "-")
    return STDOUT_FILENO;
  std::error_code Ignored;
  fs::path Descriptors = fs::canonical("/proc/self/fd", Ignored);
  fs::path Next = fs::absolute(Path, Ignored);
  for (unsigned Links = 0; Links < MaxLinks; ++Links) {
    fs::path Folder = fs::weakly_canonical(Next.parent_path(), Ignored);
    if (int Number = 0;
        Folder == Descriptors && to_integer(Next.filename().string(), Number))
      return Number;
    if (!fs::is_symlink(Next, Ignored))
      return Folder.empty() ? Next : Folder / Next.filename();
    Next = Folder / fs::read_symlink(Next, Ignored);
  }
  return Next;
}

Error writeTo(int File, StringRef Bytes) {
  raw_fd_ostream OS(File, /*shouldClose=*/false);
  OS << Bytes;
  OS.flush();
  std::error_code Problem = OS.error();
  OS.clear_error();
  return errorCodeToError(Problem);
}

Error writeInPlace(const std::string &Path, StringRef Bytes) {
  std::variant<int, fs::path> End = followLinks(Path);
  if (const int *Open = std::get_if<int>(&End))
    return writeTo(*Open, Bytes);
  int File = -1;
  if (std::error_code Problem = sys::fs::openFileForWrite(Path, File))
    return errorCodeToError(Problem);
  Error Problem = writeTo(File, Bytes);
  close(File);
  return Problem;
}

Error replace(const std::string &Path, StringRef Bytes) {
  ErrorOr<sys::fs::perms> Mode = sys::fs::getPermissions(Path);
  Expected<sys::fs::TempFile> Next = sys::fs::TempFile::create(
      Path + ".%%%%%%.tmp",
      Mode ? sys::fs::owner_all : sys::fs::all_read | sys::fs::all_write);
  if (!Next)
    return Next.takeError();
  if (Error Problem = writeTo(Next->FD, Bytes))
    return joinErrors(std::move(Problem), Next->discard());
  // A file system without modes refuses this, and has none to lose.
  if (Mode)
    std::ignore = sys::fs::setPermissions(Next->FD, *Mode);
  return Next->keep(Path);
}

} // namespace

std::string extensionOf(StringRef Path) {
  return sys::path::extension(Path).lower();
}

Expected<std::unique_ptr<MemoryBuffer>> readFile(const std::string &Path) {
  std::string Name = Path == "-" ? "<stdin>" : Path;
  noteRead(Path == "-" ? "/dev/stdin" : Path);
  Expected<sys::fs::file_t> File =
      Path == "-" ? dup(STDIN_FILENO) : sys::fs::openNativeFileForRead(Path);
  if (!File)
    return errorAt({Name}, "cannot open it: " + toString(File.takeError()));
  Expected<std::string> Bytes = readUpToLimit(*File);
  close(*File);
  if (!Bytes)
    return errorAt({Name}, "cannot read it: " + toString(Bytes.takeError()));
  if (Bytes->size() > MaxInputBytes)
    return errorAt({Name},
                   formatv("the input is too large; the limit is {0} MiB",
                           MaxInputBytes >> 20));
  if (StringRef(*Bytes).trim().empty())
    return errorAt({Name}, "the input is empty");
  return MemoryBuffer::getMemBufferCopy(*Bytes, Name);
}

std::optional<fs::path> replacedBy(const std::string &Path) {
  std::variant<int, fs::path> End = followLinks(Path);
  const auto *File = std::get_if<fs::path>(&End);
  std::error_code Ignored;
  if (!File || (fs::exists(fs::symlink_status(*File, Ignored)) &&
                !fs::is_regular_file(*File, Ignored)))
    return std::nullopt;
  return *File;
}

Error writeFile(const std::string &Path, StringRef Bytes) {
  std::optional<fs::path> Old = replacedBy(Path);
  if (Old && wasRead(Old->string()))
    return errorAt({Path}, "the output would overwrite an input");
  if (Error Problem = Old ? replace(*Old, Bytes) : writeInPlace(Path, Bytes))
    return errorAt({Path == "-" ? "<stdout>" : Path},
                   "cannot write it: " + toString(std::move(Problem)));
  return Error::success();
}

void withFileLocked(const std::string &Path, function_ref<void()> Update) {
  // The file itself is replaced and may not exist yet, so its folder is locked.
  fs::path Folder = replacedBy(Path).value_or(Path).parent_path();
  int Lock = open(Folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  sys::RetryAfterSignal(-1, ::flock, Lock, LOCK_EX);
  Update();
  close(Lock);
}

} // namespace matlens
