#include "analyzer/driver/Cache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace matlens {

/// LLVM's pruning deletes only files whose names start with this.
static constexpr StringLiteral Prefix = "/llvmcache-";
static constexpr uint64_t DefaultMebibytes = 2048;

static std::string hashOf(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return formatv("{0:x-16}{1:x-16}", Hash.high64, Hash.low64);
}

std::string digestOf(ArrayRef<std::string> Parts) {
  std::string Bytes;
  for (const std::string &Part : Parts)
    addPart(Bytes, "", Part);
  return hashOf(Bytes);
}

Cache::Cache(bool IsWanted) {
  SmallString<128> Path(sys::Process::GetEnv("MATLENS_CACHE").value_or(""));
  if (Path.empty() && sys::path::cache_directory(Path))
    sys::path::append(Path, "matlens");
  // It holds the user's code.
  if (IsWanted && !Path.empty() && !sys::fs::make_absolute(Path) &&
      !sys::fs::create_directories(Path, true, sys::fs::owner_all))
    Folder = Path.str();
}

Cache::~Cache() {
  if (!HasGrown)
    return;
  uint64_t Mebibytes = 0;
  if (!to_integer(sys::Process::GetEnv("MATLENS_CACHE_MIB").value_or(""),
                  Mebibytes))
    Mebibytes = DefaultMebibytes;
  pruneCache(Folder, {.Interval = std::chrono::seconds(0),
                      .Expiration = std::chrono::days(30),
                      .MaxSizeBytes = std::max<uint64_t>(Mebibytes << 20, 1)});
}

// An entry ends in a digest of its key and its parts.

std::optional<Cache::Entry> Cache::load(const std::string &Key) const {
  if (Folder.empty())
    return std::nullopt;
  auto File = MemoryBuffer::getFile(Folder + Prefix + Key, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  StringRef Parts = File ? (*File)->getBuffer() : "";
  StringRef Sum = Parts.take_back(hashOf("").size());
  Parts = Parts.drop_back(Sum.size());
  if (Sum != digestOf({Key, hashOf(Parts)}))
    return std::nullopt;
  return Entry{std::move(*File), readBundle(Parts)};
}

void Cache::store(const std::string &Key, StringRef Parts) {
  if (Folder.empty())
    return;
  HasGrown = true;
  // A full disk costs only the time to count again.
  consumeError(
      writeToOutput((Folder + Prefix + Key).str(), [&](raw_ostream &OS) {
        OS << Parts << digestOf({Key, hashOf(Parts)});
        auto &File = static_cast<raw_fd_ostream &>(OS);
        File.flush();
        std::error_code Problem = File.error();
        File.clear_error();
        return errorCodeToError(Problem);
      }));
}

} // namespace matlens
