// What an update keeps of the old baseline: all that the run has not looked at.

#pragma once

#include "analyzer/report/Baseline.h"

#include <filesystem>

namespace matlens {

/// Moves out of \p Old the entries that \p New neither replaces nor shows to be
/// gone, and the inputs that it has not read. \p IsSelected says whether the
/// run has asked for a symbol.
Baseline takeUnseen(Baseline &Old, const report::Report &New,
                    const std::filesystem::path &Root,
                    llvm::function_ref<bool(llvm::StringRef)> IsSelected);

} // namespace matlens
