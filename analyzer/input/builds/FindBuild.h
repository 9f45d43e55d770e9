// Finds the build that the inputs belong to, where the user has named none.

#pragma once

#include "analyzer/input/builds/Units.h"

namespace matlens {

/// Gives \p Whole the compile database around its inputs, if that covers all of
/// them. Flags for clang stand in the place of a database. A note to \p Notes
/// names it.
void findBuild(Project &Whole, const InputOptions &Given,
               llvm::raw_ostream &Notes);

} // namespace matlens
