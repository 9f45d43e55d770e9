// Writes the kernels of target `spirv-khr` as a Vulkan compute module. LLVM's
// back end has neither cooperative matrices for Vulkan nor buffer addresses.

#pragma once

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace matlens {

/// \p Kernels comes from exportKernel().
std::string writeVulkanModule(llvm::Module &Kernels, bool AsText);

} // namespace matlens
