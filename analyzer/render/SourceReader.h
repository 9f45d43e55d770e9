// How a renderer gets at the source that a report names.

#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <string>

namespace matlens {

/// The text of a file, if it can be found and may be used.
using SourceReader =
    llvm::function_ref<std::optional<std::string>(const std::string &File)>;

} // namespace matlens
