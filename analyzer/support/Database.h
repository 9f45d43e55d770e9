// Finds a project's compile_commands.json. It does not use LLVM.

#pragma once

#include <filesystem>
#include <optional>

namespace matlens {

inline constexpr const char *DatabaseName = "compile_commands.json";

/// In \p Folder itself, or in one of the usual build folders under it. Of
/// several of those, `build` comes first, and then the newest.
std::optional<std::filesystem::path>
findDatabaseIn(const std::filesystem::path &Folder);

/// The same for the nearest folder around \p Path that has one.
std::optional<std::filesystem::path>
findDatabaseAround(const std::filesystem::path &Path);

} // namespace matlens
