// The baseline that the command line names, as this run sees it.

#pragma once

#include "analyzer/cli/Arguments.h"
#include "analyzer/report/gate/Baseline.h"

namespace matlens {

/// With its paths as this run names them.
llvm::Expected<report::Baseline> adoptBaseline(const llvm::MemoryBuffer &File,
                                               const Arguments &Args);
/// For an update, a file that is missing or empty gives an empty baseline.
llvm::Expected<report::Baseline> loadBaseline(const Arguments &Args);

/// Moves out of \p Old all that \p New has not looked at.
report::Baseline takeUnseen(report::Baseline &Old, const report::Report &New,
                            const Arguments &Args);

size_t countFunctions(const report::Baseline &B);

} // namespace matlens
