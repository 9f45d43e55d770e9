#include "analyzer/report/Paths.h"

#include <unordered_map>

namespace fs = std::filesystem;

namespace matlens::report {

static fs::path resolve(const fs::path &Path) {
  std::error_code Ignored;
  return fs::weakly_canonical(fs::absolute(Path, Ignored), Ignored);
}

fs::path defaultRoot(const fs::path &Input) {
  std::error_code Ignored;
  for (fs::path Folder : {resolve(Input).parent_path(), resolve(".")})
    for (; Folder.has_relative_path(); Folder = Folder.parent_path())
      if (fs::exists(Folder / ".git", Ignored))
        return Folder;
  return resolve(".");
}

void makePathsRelative(Report &R, const fs::path &Root) {
  fs::path Base = resolve(Root);
  std::unordered_map<std::string, std::string> Known{{"", ""},
                                                     {"<stdin>", "<stdin>"}};
  auto Rewrite = [&](std::string &File) {
    auto [Entry, IsNew] = Known.try_emplace(File);
    if (IsNew)
      Entry->second = resolve(File).lexically_proximate(Base).generic_string();
    File = Entry->second;
  };
  for (std::string &Input : R.Inputs)
    Rewrite(Input);
  for (Function &F : R.Functions) {
    Rewrite(F.File);
    for (Lowering &L : F.Lowerings) {
      for (Subprogram &S : L.Subprograms)
        Rewrite(S.Where.File);
      for (Decision &D : L.Decisions)
        Rewrite(D.Where.File);
      for (Node &N : L.Nodes) {
        Rewrite(N.Where.File);
        Rewrite(N.Site.File);
      }
      for (Expression &E : L.Expressions) {
        Rewrite(E.Where.File);
        for (Part &P : E.Parts)
          Rewrite(P.Where.File);
      }
    }
  }
}

} // namespace matlens::report
