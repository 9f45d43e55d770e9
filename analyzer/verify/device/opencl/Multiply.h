// Lets a device without the subgroup multiply run a module that has it.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace matlens::opencl {

/// Turns each multiply of a SPIR-V module into the call of an imported
/// function, and leaves all other code as it is. Returns those functions, in
/// OpenCL C.
std::string callMultiplyInstead(std::vector<uint32_t> &Module);

} // namespace matlens::opencl
