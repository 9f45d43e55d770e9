// The plugin's options, as a build spells them.

#pragma once

#include "lowering/support/Options.h"

#include "llvm/Support/Error.h"

namespace matlens {

/// Reads "target=tiles;tile=8x4x2;contract" on top of \p Opts.
llvm::Error parsePassOptions(llvm::StringRef Text, Options &Opts);

} // namespace matlens
