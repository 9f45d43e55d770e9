// What a SPIR-V module asks of a device.

#pragma once

#include <cstdint>
#include <span>
#include <vector>
#include <vulkan/vulkan.h>

namespace matlens::vulkan {

struct MatrixType {
  enum Use : uint32_t { A, B, Accumulator } As = A;
  uint32_t Scope = 0, Rows = 0, Columns = 0;
  uint32_t Bits = 0;
  bool IsFloat = false;
};

struct MatrixProduct {
  MatrixType A, B, C, Result;
  /// The mask of Cooperative Matrix Operands.
  uint32_t Operands = 0;
};

/// An execution mode such as DenormPreserve, for floats of one width.
struct FloatControl {
  uint32_t Mode, Bits;
};

struct Needs {
  std::vector<uint32_t> Capabilities;
  std::vector<FloatControl> FloatControls;
  std::vector<MatrixType> Types;
  std::vector<MatrixProduct> Products;
};

/// Throws if the words are no SPIR-V module.
Needs readNeeds(std::span<const uint32_t> Module);

/// Throws unless the device lists every type and product. A driver need not
/// check that, and may return garbage.
void checkShapes(const Needs &Module,
                 std::span<const VkCooperativeMatrixPropertiesKHR> Listed);

} // namespace matlens::vulkan
