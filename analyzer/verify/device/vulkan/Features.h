// The device features that SPIR-V capabilities need, after the SPIR-V
// environment in the Vulkan specification.

#pragma once

#include "analyzer/verify/device/vulkan/Needs.h"

namespace matlens::vulkan {

/// A chain of structures, which starts at Core.
struct Features {
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR Matrix{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
  VkPhysicalDeviceVulkan13Features V13{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &Matrix};
  VkPhysicalDeviceVulkan12Features V12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &V13};
  VkPhysicalDeviceVulkan11Features V11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &V12};
  VkPhysicalDeviceFeatures2 Core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                 &V11};

  Features() = default;
  Features(const Features &) = delete;
};

struct Properties {
  VkPhysicalDeviceVulkan13Properties V13{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties V12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &V13};
  VkPhysicalDeviceVulkan11Properties V11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &V12};
  VkPhysicalDeviceProperties2 Core{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &V11};

  explicit Properties(VkPhysicalDevice Device) {
    vkGetPhysicalDeviceProperties2(Device, &Core);
  }
  Properties(const Properties &) = delete;
};

/// Turns on what the module needs. Throws if the device lacks some of it.
void enableFeatures(const Needs &Module, VkPhysicalDevice Device,
                    Features &Enabled);

} // namespace matlens::vulkan
