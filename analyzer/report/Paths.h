// File names in a report are relative to a root, so that a report does not
// depend on where the sources were checked out.

#pragma once

#include "analyzer/report/Report.h"

#include <filesystem>
#include <functional>

namespace matlens::report {

/// Absolute, and without links.
std::filesystem::path resolve(const std::filesystem::path &Path);

/// The same, but the file itself may stay a link.
std::filesystem::path resolveFolder(const std::filesystem::path &Path);

/// The repository that encloses \p Input, else the one that encloses the
/// current directory, else that directory.
std::filesystem::path defaultRoot(const std::filesystem::path &Input);

/// \p Path relative to \p Folder, if it is that folder or lies in it.
std::optional<std::filesystem::path>
pathWithin(const std::filesystem::path &Path,
           const std::filesystem::path &Folder);

/// Relative names start from the current directory. A file that is no part of
/// the checkout, such as a library's header, keeps its absolute name.
void makePathsRelative(Report &R, const std::filesystem::path &Root);

/// Files that have moved: old and new prefixes. The last match counts.
struct PathMap {
  std::vector<std::pair<std::string, std::string>> Moves;

  std::string operator()(const std::string &Path) const;
};

/// For names that were written elsewhere: relative ones stay relative.
std::string adoptPath(const std::string &File, const PathMap &Map,
                      const std::filesystem::path &Root);
void renameFiles(Report &R,
                 std::function<std::string(const std::string &)> NewName);

} // namespace matlens::report
