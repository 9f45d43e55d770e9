// From one file of code to its report.

#pragma once

#include "analyzer/driver/Bundle.h"
#include "analyzer/driver/Request.h"
#include "analyzer/report/Report.h"

namespace matlens {

// These may crash on a user's file, so they belong in a child.

/// The first of a project's two phases, which gives the bytes of a bundle.
llvm::Expected<std::string> compileToBundle(const llvm::MemoryBuffer &File,
                                            Request Asked);

/// Source, IR or bitcode. In the second phase, \p Compiled is the file's
/// bundle. File names are left as the compiler gave them.
llvm::Expected<report::Report> analyze(const llvm::MemoryBuffer &File,
                                       Request Asked,
                                       const Bundle &Compiled = {},
                                       Linker Link = {});

} // namespace matlens
