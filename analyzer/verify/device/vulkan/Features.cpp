#include "analyzer/verify/device/vulkan/Features.h"

#include <array>
#include <bit>
#include <map>
#include <stdexcept>
#include <string>

namespace matlens::vulkan {
namespace {

constexpr uint32_t Matrix = 0, Shader = 1;
/// These are in the order of Vulkan's subgroup feature bits.
constexpr uint32_t GroupNonUniform = 61, GroupNonUniformQuad = 68;
/// These are checked for each width, by their execution modes.
constexpr uint32_t DenormPreserve = 4464, RoundingModeRTZ = 4468;

struct Feature {
  const char *Name;
  VkBool32 *Flag;
};

std::map<uint32_t, Feature> byCapability(Features &F) {
  return {
      {9, {"shaderFloat16", &F.V12.shaderFloat16}},
      {10, {"shaderFloat64", &F.Core.features.shaderFloat64}},
      {11, {"shaderInt64", &F.Core.features.shaderInt64}},
      {22, {"shaderInt16", &F.Core.features.shaderInt16}},
      {39, {"shaderInt8", &F.V12.shaderInt8}},
      {4433, {"storageBuffer16BitAccess", &F.V11.storageBuffer16BitAccess}},
      {4434,
       {"uniformAndStorageBuffer16BitAccess",
        &F.V11.uniformAndStorageBuffer16BitAccess}},
      {4441,
       {"variablePointersStorageBuffer", &F.V11.variablePointersStorageBuffer}},
      {4448, {"storageBuffer8BitAccess", &F.V12.storageBuffer8BitAccess}},
      {4449,
       {"uniformAndStorageBuffer8BitAccess",
        &F.V12.uniformAndStorageBuffer8BitAccess}},
      {5345, {"vulkanMemoryModel", &F.V12.vulkanMemoryModel}},
      {5346,
       {"vulkanMemoryModelDeviceScope", &F.V12.vulkanMemoryModelDeviceScope}},
      {5347, {"bufferDeviceAddress", &F.V12.bufferDeviceAddress}},
      {6022, {"cooperativeMatrix", &F.Matrix.cooperativeMatrix}}};
}

void checkFloatControl(FloatControl Wanted,
                       const VkPhysicalDeviceVulkan12Properties &P) {
  struct Control {
    std::string Name;
    std::array<VkBool32, 3> ByWidth;
  };
  const std::map<uint32_t, Control> ByMode = {
      {4459,
       {"DenormPreserve",
        {P.shaderDenormPreserveFloat16, P.shaderDenormPreserveFloat32,
         P.shaderDenormPreserveFloat64}}},
      {4460,
       {"DenormFlushToZero",
        {P.shaderDenormFlushToZeroFloat16, P.shaderDenormFlushToZeroFloat32,
         P.shaderDenormFlushToZeroFloat64}}},
      {4461,
       {"SignedZeroInfNanPreserve",
        {P.shaderSignedZeroInfNanPreserveFloat16,
         P.shaderSignedZeroInfNanPreserveFloat32,
         P.shaderSignedZeroInfNanPreserveFloat64}}},
      {4462,
       {"RoundingModeRTE",
        {P.shaderRoundingModeRTEFloat16, P.shaderRoundingModeRTEFloat32,
         P.shaderRoundingModeRTEFloat64}}},
      {4463,
       {"RoundingModeRTZ",
        {P.shaderRoundingModeRTZFloat16, P.shaderRoundingModeRTZFloat32,
         P.shaderRoundingModeRTZFloat64}}}};
  const Control &Offered = ByMode.at(Wanted.Mode);
  size_t Width = std::countr_zero(Wanted.Bits / 16);
  if (Width >= Offered.ByWidth.size() || !Offered.ByWidth[Width])
    throw std::runtime_error("it lacks shader" + Offered.Name + "Float" +
                             std::to_string(Wanted.Bits));
}

} // namespace

void enableFeatures(const Needs &Module, VkPhysicalDevice Device,
                    Features &Enabled) {
  Features Offered;
  vkGetPhysicalDeviceFeatures2(Device, &Offered.Core);
  Properties Has(Device);
  // Every device of Vulkan 1.3 has these.
  Enabled.V12.bufferDeviceAddress = Enabled.V12.shaderSubgroupExtendedTypes =
      VK_TRUE;
  Enabled.V13.subgroupSizeControl = Enabled.V13.computeFullSubgroups =
      Enabled.V13.maintenance4 = VK_TRUE;

  std::map<uint32_t, Feature> Available = byCapability(Offered),
                              Switches = byCapability(Enabled);
  for (uint32_t Capability : Module.Capabilities) {
    std::string Number = "SPIR-V capability " + std::to_string(Capability);
    if (auto Needed = Available.find(Capability); Needed != Available.end()) {
      if (!*Needed->second.Flag)
        throw std::runtime_error(std::string("it lacks ") +
                                 Needed->second.Name);
      *Switches[Capability].Flag = VK_TRUE;
    } else if (Capability >= GroupNonUniform &&
               Capability <= GroupNonUniformQuad) {
      if (!(Has.V11.subgroupSupportedOperations >>
                (Capability - GroupNonUniform) &
            1))
        throw std::runtime_error("it lacks the subgroup operations of " +
                                 Number);
    } else if (Capability != Matrix && Capability != Shader &&
               (Capability < DenormPreserve || Capability > RoundingModeRTZ)) {
      throw std::runtime_error("matlens-vulkan cannot enable " + Number);
    }
  }
  for (FloatControl Control : Module.FloatControls)
    checkFloatControl(Control, Has.V12);
}

} // namespace matlens::vulkan
