// One compute module on a device, ready to run as one subgroup.

#pragma once

#include "analyzer/verify/device/vulkan/Gpu.h"
#include "analyzer/verify/device/vulkan/Needs.h"

#include <exception>

namespace matlens::vulkan {

struct DeviceLost : std::exception {
  const char *what() const noexcept override { return "the device was lost"; }
};

class Kernel {
public:
  /// Refuses a module that needs what the device does not offer.
  Kernel(const Gpu &On, std::span<const uint32_t> Module,
         const std::string &Entry, uint32_t SubgroupSize);

  /// Runs once on a copy of Block, and copies it back. The lists hold the
  /// places of pointers, as Protocol.h describes.
  void run(std::string &Block, std::span<const uint64_t> PointersIn,
           std::span<const uint64_t> PointersOut);

private:
  struct Mapping {
    VkBuffer Buffer;
    VkDeviceAddress Address;
    char *Bytes;
  };

  template <typename Handle, typename Info>
  Handle create(VkResult (*Create)(VkDevice, const Info *,
                                   const VkAllocationCallbacks *, Handle *),
                void (*Destroy)(VkDevice, Handle,
                                const VkAllocationCallbacks *),
                const Info &How, Cleanup &Owner);
  void openDevice(const Needs &Module);
  void createBinding();
  void createPipeline(std::span<const uint32_t> Module,
                      const std::string &Entry, uint32_t SubgroupSize);
  Mapping allocate(VkDeviceSize Bytes, Cleanup &Owner);
  void dispatch(const VkDescriptorBufferInfo &Arguments);

  VkPhysicalDevice Physical;
  VkDevice Device = VK_NULL_HANDLE;
  uint32_t Family = 0;
  VkPipelineLayout Layout = VK_NULL_HANDLE;
  VkDescriptorSet Binding = VK_NULL_HANDLE;
  VkPipeline Pipeline = VK_NULL_HANDLE;
  Cleanup Owned;
};

} // namespace matlens::vulkan
