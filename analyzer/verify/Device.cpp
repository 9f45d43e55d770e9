#include "analyzer/verify/Device.h"

#include "analyzer/verify/device/Runner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace matlens {
namespace {

Expected<std::string> askForDescription() {
  Expected<run::Runner> Runner = run::Runner::start(run::VulkanRunner);
  if (!Runner)
    return Runner.takeError();
  Expected<device::Message> Reply = Runner->ask({"describe"});
  if (!Reply)
    return Reply.takeError();
  if (Reply->empty())
    return createStringError("matlens-vulkan gave no answer; run "
                             "`matlens-vulkan describe` to see why");
  return Reply->front();
}

Expected<std::string> readDescription(const std::string &Folder) {
  std::string Path = Folder + "/" + device::DeviceFile;
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createStringError(
        Path + ": " + Text.getError().message() +
        "; `matlens-vulkan replay` writes it on the machine with the device");
  return (*Text)->getBuffer().str();
}

std::optional<DeviceShape> parseShape(StringRef Text) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  TileSize Size;
  if (Words.size() == 4 && to_integer(Words[1], Size.M) &&
      to_integer(Words[2], Size.N) && to_integer(Words[3], Size.K) && Size.M &&
      Size.N && Size.K)
    for (UnitType Operands : {UnitType::F16, UnitType::S8, UnitType::U8})
      if (Words[0] == StringRef(nameOf(Operands)))
        return DeviceShape{Operands, Size};
  return std::nullopt;
}

} // namespace

Expected<VulkanDevice> queryVulkanDevice() {
  std::optional<std::string> Folder = run::sessionFolder();
  Expected<std::string> Text =
      Folder ? readDescription(*Folder) : askForDescription();
  if (!Text)
    return Text.takeError();
  VulkanDevice Device;
  for (StringRef Line : split(*Text, '\n')) {
    auto [Key, Value] = Line.trim().split(' ');
    std::optional<DeviceShape> Shape = parseShape(Value);
    if (Key == "name")
      Device.Name = Value;
    else if (Key == "shape" && Shape)
      Device.Shapes.push_back(*Shape);
    else if (!Key.empty() && !(Key == "subgroup-size" &&
                               to_integer(Value, Device.SubgroupSize)))
      return createStringError("the device's description has the line `" +
                               Line.trim() + "`");
  }
  if (Device.SubgroupSize == 0)
    return createStringError("the device's description has no subgroup size");
  return Device;
}

} // namespace matlens
