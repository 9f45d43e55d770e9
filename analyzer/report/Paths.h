// File names in a report are relative to a root, so that a report does not
// depend on where the sources were checked out.

#pragma once

#include "analyzer/report/Report.h"

#include <filesystem>

namespace matlens::report {

/// The repository that encloses \p Input, else the one that encloses the
/// current directory, else that directory.
std::filesystem::path defaultRoot(const std::filesystem::path &Input);

void makePathsRelative(Report &R, const std::filesystem::path &Root);

} // namespace matlens::report
