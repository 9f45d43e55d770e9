#include "analyzer/verify/device/vulkan/Gpu.h"

#include "analyzer/verify/device/vulkan/Features.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

namespace matlens::vulkan {
namespace {

constexpr const char *Cure =
    "; install a GPU driver with VK_KHR_cooperative_matrix, or set "
    "VK_DRIVER_FILES to the "
    "lvp_icd file of a recent lavapipe, such as conda-forge's mesa-lavapipe";

VkPhysicalDeviceProperties propertiesOf(VkPhysicalDevice Device) {
  VkPhysicalDeviceProperties Basic;
  vkGetPhysicalDeviceProperties(Device, &Basic);
  return Basic;
}

bool suits(VkPhysicalDevice Device) {
  auto Extensions = listOf<VkExtensionProperties>([&](auto... List) {
    vkEnumerateDeviceExtensionProperties(Device, nullptr, List...);
  });
  return propertiesOf(Device).apiVersion >= VK_API_VERSION_1_3 &&
         std::ranges::any_of(Extensions, [](const VkExtensionProperties &E) {
           return std::string_view(E.extensionName) ==
                  VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME;
         });
}

VkPhysicalDevice choose(VkInstance Instance) {
  auto Devices = listOf<VkPhysicalDevice>(
      [&](auto... List) { vkEnumeratePhysicalDevices(Instance, List...); });
  if (Devices.empty())
    throw std::runtime_error(std::string("there is no Vulkan device") + Cure);
  VkPhysicalDevice Best =
      std::ranges::max(Devices, {}, [](VkPhysicalDevice Device) {
        VkPhysicalDeviceType Kind = propertiesOf(Device).deviceType;
        return std::tuple(suits(Device), Kind != VK_PHYSICAL_DEVICE_TYPE_CPU,
                          Kind == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
      });
  if (!suits(Best))
    throw std::runtime_error(std::string(propertiesOf(Best).deviceName) +
                             " lacks Vulkan 1.3 or cooperative matrices" +
                             Cure);
  return Best;
}

} // namespace

void check(VkResult Result, const char *Call) {
  if (Result != VK_SUCCESS)
    throw std::runtime_error(std::string(Call) + " failed with VkResult " +
                             std::to_string(Result));
}

Gpu::Gpu() {
  VkApplicationInfo Application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pApplicationName = "matlens",
                                .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo Create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &Application};
  VkInstance Instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&Create, nullptr, &Instance) != VK_SUCCESS)
    throw std::runtime_error(std::string("there is no Vulkan driver") + Cure);
  Owned.add([=] { vkDestroyInstance(Instance, nullptr); });
  Device = choose(Instance);
  Name = propertiesOf(Device).deviceName;

  auto ListShapes =
      reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
          vkGetInstanceProcAddr(
              Instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  if (!ListShapes)
    throw std::runtime_error(
        "the Vulkan loader cannot list cooperative matrices; update it");
  Shapes = listOf<VkCooperativeMatrixPropertiesKHR>(
      [&](auto... List) { ListShapes(Device, List...); },
      {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
}

std::string Gpu::describe() const {
  struct Kind {
    const char *Name;
    VkComponentTypeKHR Operands, Sums;
  };
  static constexpr std::array<Kind, 3> Kinds = {
      {{"f16", VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR},
       {"int8", VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR},
       {"uint8", VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_UINT32_KHR}}};
  std::ostringstream Text;
  Text << "name " << Name << "\nsubgroup-size "
       << Properties(Device).V11.subgroupSize << '\n';
  for (const VkCooperativeMatrixPropertiesKHR &S : Shapes)
    for (const Kind &K : Kinds)
      if (S.scope == VK_SCOPE_SUBGROUP_KHR && !S.saturatingAccumulation &&
          S.AType == K.Operands && S.BType == K.Operands && S.CType == K.Sums &&
          S.ResultType == K.Sums)
        Text << "shape " << K.Name << ' ' << S.MSize << ' ' << S.NSize << ' '
             << S.KSize << '\n';
  return Text.str();
}

} // namespace matlens::vulkan
