#include "analyzer/support/Reads.h"

#include "llvm/Support/FileSystem.h"

#include <atomic>
#include <filesystem>
#include <sys/mman.h>

using namespace llvm;

namespace matlens {
namespace {

struct WatchedFile {
  sys::fs::UniqueID Id;
  std::atomic<bool> WasRead = false;
};

/// Lies in memory that a fork shares with its parent.
MutableArrayRef<WatchedFile> Watched;

ReadLog *Log = nullptr;

std::string absolute(const Twine &Path) {
  return std::filesystem::absolute(Path.str());
}

WatchedFile *findWatched(const Twine &Path) {
  sys::fs::UniqueID Id;
  if (Watched.empty() || sys::fs::getUniqueID(Path, Id))
    return nullptr;
  auto *Found = std::ranges::find(Watched, Id, &WatchedFile::Id);
  return Found == Watched.end() ? nullptr : Found;
}

} // namespace

void watchReadsOf(ArrayRef<std::string> Paths) {
  std::vector<sys::fs::UniqueID> Ids;
  for (const std::string &Path : Paths)
    if (sys::fs::UniqueID Id;
        sys::fs::is_regular_file(Path) && !sys::fs::getUniqueID(Path, Id))
      Ids.push_back(Id);
  if (Ids.empty())
    return;
  void *Shared =
      mmap(nullptr, Ids.size() * sizeof(WatchedFile), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Shared == MAP_FAILED)
    report_bad_alloc_error("cannot map memory");
  Watched = {static_cast<WatchedFile *>(Shared), Ids.size()};
  for (auto [File, Id] : zip(Watched, Ids))
    new (&File) WatchedFile{Id};
}

void noteRead(const Twine &Path) {
  if (WatchedFile *File = findWatched(Path))
    File->WasRead = true;
  if (Log && !Path.str().empty())
    Log->Files.push_back(absolute(Path));
}

void noteSearch(ArrayRef<std::string> Folders,
                ArrayRef<std::string> SystemFolders) {
  if (!Log)
    return;
  append_range(Log->Folders, map_range(Folders, absolute));
  append_range(Log->SystemFolders, map_range(SystemFolders, absolute));
}

ReadLog logReads(function_ref<void()> Work) {
  ReadLog Own;
  Log = &Own;
  Work();
  Log = nullptr;
  return Own;
}

bool wasRead(const Twine &Path) {
  const WatchedFile *File = findWatched(Path);
  return File && File->WasRead;
}

} // namespace matlens
