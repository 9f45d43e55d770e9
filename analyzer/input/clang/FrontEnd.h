// Runs clang on a source, as far as its front end goes.

#pragma once

#include "analyzer/input/clang/Invocation.h"

namespace matlens {

enum class FrontEndOutput { Bitcode, ModuleInterface };

/// \p Command names no action and no output, and \p Meaning is what interpret()
/// says of it. No pass has run on the bitcode. Clang's own messages go to
/// standard error.
llvm::Expected<std::string> runFrontEnd(llvm::ArrayRef<std::string> Command,
                                        const Invocation &Meaning,
                                        FrontEndOutput Wanted);

} // namespace matlens
