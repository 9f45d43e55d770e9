// The parts of a demangled name that outlast a change of its types.

#pragma once

#include <string>

namespace matlens {

/// "la::Mat::solve" for `void la::Mat<4>::solve<float>(float*) const`.
std::string withoutTypes(std::string_view Name);
/// "solve" for the same.
std::string withoutScopes(std::string_view Name);

} // namespace matlens
