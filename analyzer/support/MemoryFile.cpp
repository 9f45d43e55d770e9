#include "analyzer/support/MemoryFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace matlens {

MemoryFile::MemoryFile(StringRef Contents)
    : File(memfd_create("matlens", MFD_CLOEXEC)), Owner(getpid()) {
  if (File < 0)
    return;
  raw_fd_ostream(File, /*shouldClose=*/false) << Contents;
  lseek(File, 0, SEEK_SET);
}

MemoryFile::~MemoryFile() { close(File); }

std::string MemoryFile::path() const {
  return formatv("/proc/{0}/fd/{1}", Owner, File);
}

std::string MemoryFile::read() const {
  SmallString<0> Bytes;
  if (lseek(File, 0, SEEK_SET) == 0)
    cantFail(sys::fs::readNativeFileToEOF(File, Bytes));
  return std::string(Bytes);
}

} // namespace matlens
