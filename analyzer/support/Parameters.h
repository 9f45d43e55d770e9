// Values that the user gave for function parameters.

#pragma once

#include <cstdint>
#include <map>

namespace matlens {

/// By argument number.
using ParameterValues = std::map<unsigned, int64_t>;

} // namespace matlens
