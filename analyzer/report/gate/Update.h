// What an update keeps of the old baseline: all that the run has not looked at.

#pragma once

#include "analyzer/report/gate/Baseline.h"

#include <filesystem>

namespace matlens::report {

enum class FileKind { Source, Ir, Other };

/// Moves out of \p Old the entries that \p New neither replaces nor shows to be
/// gone, and the inputs that it has not read. \p IsSelected says whether the
/// run has asked for a symbol.
Baseline takeUnseen(Baseline &Old, const Report &New,
                    const std::filesystem::path &Root,
                    const std::function<FileKind(const std::string &)> &KindOf,
                    const std::function<bool(const std::string &)> &IsSelected);

} // namespace matlens::report
