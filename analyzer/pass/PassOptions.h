// The plugin's options, as a build spells them.

#pragma once

#include "lowering/support/OptionTable.h"

#include "llvm/Support/Error.h"

namespace matlens {

/// The defaults, with the checks that the environment asks for.
Options startingOptions(Front In);

/// Reads "target=tiles;tile=8x4x2;contract" on top of \p Opts.
llvm::Error parsePassOptions(llvm::StringRef Text, Options &Opts);

} // namespace matlens
