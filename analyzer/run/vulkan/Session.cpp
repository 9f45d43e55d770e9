#include "analyzer/run/vulkan/Session.h"

#include "analyzer/run/vulkan/Block.h"
#include "analyzer/run/vulkan/Runner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using matlens::vulkan::Message;

namespace matlens::run {
namespace {

std::string digest(StringRef Bytes) {
  return utohexstr(xxh3_64bits(Bytes), /*LowerCase=*/true, 16);
}

std::string bytesOf(ArrayRef<uint64_t> Words) {
  return {reinterpret_cast<const char *>(Words.data()),
          Words.size() * sizeof(uint64_t)};
}

/// The same for the same module and cases.
std::string sessionName(StringRef Binary, StringRef Entry,
                        const VerifyOptions &Opts) {
  std::string Key = formatv("{0} {1} {2}", Binary, Opts.Seed, Opts.Cases);
  for (auto [Number, Value] : Opts.Parameters)
    Key += formatv(" {0}={1}", Number, Value);
  return Entry.take_while([](char C) { return isAlnum(C) || C == '_'; })
             .take_front(64)
             .str() +
         "-" + digest(Key);
}

Error runCase(Runner &Device, const Launch &How, const Harness &H, Watcher &W) {
  Expected<std::vector<ArgumentWord>> Words = bindArguments(How, H, W.Mem);
  if (!Words)
    return Words.takeError();
  if (Error E = W.Mem.install())
    return E;
  DeviceBlock Block(W.Mem, *Words);
  std::string Tag = digest(Block.Bytes);
  Expected<Message> Reply =
      Device.ask({"run", Tag, Block.Bytes, bytesOf(Block.PointersIn),
                  bytesOf(Block.PointersOut)});
  if (!Reply || Device.isRecording())
    return Reply.takeError();
  if (Reply->empty() && !sessionFolder())
    W.Object("it crashes the Vulkan device");
  if (Reply->size() != 2 || (*Reply)[0] != Tag ||
      (*Reply)[1].size() != Block.Bytes.size())
    return createStringError("the replies of the session end early or are for "
                             "other cases; delete them and record it again");
  if (std::optional<std::string> Stray = Block.copyBack((*Reply)[1]))
    W.Object(*Stray);
  return Error::success();
}

} // namespace

Expected<Candidate> prepareForVulkan(StringRef SpirvBinary, const Launch &How,
                                     const VerifyOptions &Opts,
                                     const Harness &H, Watcher &W) {
  std::optional<std::string> Folder = sessionFolder();
  Expected<Runner> Device =
      Folder ? Runner::carried(*Folder + "/" +
                               sessionName(SpirvBinary, How.Entry, Opts))
             : Runner::start();
  if (!Device)
    return Device.takeError();
  Expected<Message> Loaded = Device->ask(
      {"load", SpirvBinary.str(), How.Entry, std::to_string(How.SubgroupSize)});
  if (!Loaded)
    return Loaded.takeError();

  Candidate C;
  if (Device->isRecording())
    C.Postponed = "the cases are recorded; run `matlens-vulkan replay " +
                  *Folder +
                  "` on the machine with the device, and then verify again";
  else if (Loaded->empty())
    return createStringError("matlens-vulkan died while it loaded the module");
  else
    C.RanOn = Loaded->front();
  C.Runs.emplace_back([&, Device = std::move(*Device)]() mutable {
    return runCase(Device, How, H, W);
  });
  return C;
}

} // namespace matlens::run
