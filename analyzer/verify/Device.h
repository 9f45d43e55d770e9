// The Vulkan device that runs modules of target `spirv-khr`.

#pragma once

#include "lowering/support/Options.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace matlens {

struct VulkanDevice {
  std::string Name;
  unsigned SubgroupSize = 0;
  /// Its products of subgroup scope that sum in 32 bits.
  std::vector<DeviceShape> Shapes;
};

/// Asks the program matlens-vulkan. An error names the cause and the cure.
llvm::Expected<VulkanDevice> queryVulkanDevice();

} // namespace matlens
