#include "analyzer/run/Device.h"

using namespace llvm;

namespace matlens {

Expected<VulkanDevice> queryVulkanDevice() {
  return createStringError("Vulkan devices cannot be asked yet");
}

} // namespace matlens
