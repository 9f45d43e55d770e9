#include "analyzer/support/Database.h"

#include <algorithm>
#include <vector>

namespace fs = std::filesystem;

namespace matlens {

static bool isBuildFolder(const std::string &Name) {
  return Name.starts_with("build") || Name.starts_with("cmake-build") ||
         Name == "_build" || Name == "out";
}

/// Presets nest them, as in out/build/release.
static void addDatabases(const fs::path &Folder, unsigned Depth,
                         std::vector<fs::path> &Found) {
  constexpr unsigned MaxDepth = 3;
  std::error_code Ignored;
  if (fs::is_regular_file(Folder / DatabaseName, Ignored))
    return Found.push_back(Folder / DatabaseName);
  if (Depth == MaxDepth)
    return;
  for (fs::directory_iterator Next(Folder, Ignored), End; Next != End;
       Next.increment(Ignored))
    if ((Depth > 0 || isBuildFolder(Next->path().filename())) &&
        Next->is_directory(Ignored))
      addDatabases(Next->path(), Depth + 1, Found);
}

std::optional<fs::path> findDatabaseIn(const fs::path &Folder) {
  std::vector<fs::path> Found;
  addDatabases(Folder, 0, Found);
  if (Found.empty())
    return std::nullopt;
  return std::ranges::max(Found, {}, [&](const fs::path &File) {
    std::error_code Ignored;
    return std::tuple(File == Folder / "build" / DatabaseName,
                      fs::last_write_time(File, Ignored), File);
  });
}

std::optional<fs::path> findDatabaseAround(const fs::path &Path) {
  std::error_code Ignored;
  for (fs::path Folder =
           fs::weakly_canonical(fs::absolute(Path, Ignored), Ignored);
       Folder.has_relative_path(); Folder = Folder.parent_path())
    if (std::optional<fs::path> Found = findDatabaseIn(Folder))
      return Found;
  return std::nullopt;
}

} // namespace matlens
