// What a host needs to start a kernel of a SPIR-V target: one workgroup, which
// is one subgroup. docs/spirv.md has the rules.

#pragma once

#include "lowering/support/Options.h"

#include <cstdint>
#include <string>
#include <vector>

namespace matlens {

struct KernelArgument {
  enum Role {
    Pointer, ///< The function's own parameter.
    Scalar,  ///< The function's own parameter.
    Value,   ///< A buffer that holds a parameter which is a whole matrix.
    Result,  ///< A buffer that takes the return value.
    Global,  ///< The global variable of that name.
    Scratch, ///< For temporaries and locals; its contents do not matter.
  } Is;
  std::string Name;
  /// As LLVM spells the parameter, value or result.
  std::string Type;
  /// The size of a scalar or of the buffer; 0 for Pointer.
  uint64_t Bytes = 0;
  /// The bytes of a Global that is constant, which the kernel only reads.
  std::string Contents;
};

/// Scratch must be aligned to this.
inline constexpr uint64_t ScratchAlignment = 64;

struct Launch {
  std::string Entry;
  unsigned SubgroupSize = 0;
  /// The function's parameters in their order, then the others.
  std::vector<KernelArgument> Arguments;
  /// The cooperative-matrix products that a Vulkan device has to list.
  std::vector<DeviceShape> Shapes;
};

} // namespace matlens
