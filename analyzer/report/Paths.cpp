#include "analyzer/report/Paths.h"

#include <ranges>
#include <unordered_map>

namespace fs = std::filesystem;

namespace matlens::report {
namespace {

/// Asks once for each name, since most places name the same few files.
class Renamer {
public:
  explicit Renamer(std::function<std::string(const std::string &)> NewName)
      : NewName(std::move(NewName)) {}

  void operator()(Report &R) {
    for (std::string &Input : R.Inputs)
      rename(Input);
    for (std::string &Input : R.Failed)
      rename(Input);
    for (Function &F : R.Functions) {
      rename(F.File);
      for (Outline &O : F.Outlines)
        rename(O.Where.File);
      for (Lowering &L : F.Lowerings)
        rename(L);
    }
  }

private:
  void rename(std::string &File) {
    auto [Entry, IsNew] = Known.try_emplace(File);
    if (IsNew)
      Entry->second = NewName(File);
    File = Entry->second;
  }

  void rename(Lowering &L) {
    for (Subprogram &S : L.Subprograms) {
      rename(S.Where.File);
      if (S.CalledAt)
        rename(S.CalledAt->File);
    }
    for (Decision &D : L.Decisions)
      rename(D.Where.File);
    for (Node &N : L.Nodes) {
      rename(N.Where.File);
      rename(N.Site.File);
    }
    for (Expression &E : L.Expressions) {
      rename(E.Where.File);
      for (Part &P : E.Parts)
        rename(P.Where.File);
    }
    for (Assumption &A : L.Assumed)
      for (Location &Step : A.Inside)
        rename(Step.File);
    if (L.AllWork) {
      for (Callee &C : L.AllWork->Subprograms) {
        rename(C.Where.File);
        rename(C.CalledAt.File);
      }
      for (LineWork &Line : L.AllWork->Lines)
        rename(Line.Where.File);
    }
    if (L.Advised)
      for (Advice &A : *L.Advised)
        rename(A.Where.File);
    for (Lowering &Narrowed : L.IfNarrowed)
      rename(Narrowed);
  }

  std::function<std::string(const std::string &)> NewName;
  std::unordered_map<std::string, std::string> Known{{"", ""},
                                                     {"<stdin>", "<stdin>"}};
};

std::optional<fs::path> repositoryOf(fs::path Folder) {
  std::error_code Ignored;
  for (; Folder.has_relative_path(); Folder = Folder.parent_path())
    if (fs::exists(Folder / ".git", Ignored))
      return Folder;
  return std::nullopt;
}

/// The way from the root to a file outside the checkout would depend on where
/// that lies. Without a repository, the root's neighbours count as inside.
std::string nameFrom(const fs::path &Root, const fs::path &File) {
  auto MovesWithRoot = [&] {
    fs::path Checkout = repositoryOf(Root).value_or(Root.parent_path());
    return Checkout.has_relative_path() && pathWithin(File, Checkout);
  };
  return (pathWithin(File, Root) || MovesWithRoot()
              ? File.lexically_proximate(Root)
              : File)
      .generic_string();
}

} // namespace

fs::path resolve(const fs::path &Path) {
  std::error_code Problem;
  fs::path Absolute = fs::absolute(Path, Problem);
  fs::path Real = fs::weakly_canonical(Absolute, Problem);
  return Problem ? Absolute : Real;
}

fs::path resolveFolder(const fs::path &Path) {
  fs::path Name = Path.filename();
  if (Name.empty() || Name == "." || Name == "..")
    return resolve(Path);
  return resolve(Path.has_parent_path() ? Path.parent_path() : ".") / Name;
}

fs::path defaultRoot(const fs::path &Input) {
  return repositoryOf(resolve(Input))
      .value_or(repositoryOf(resolve(".")).value_or(resolve(".")));
}

std::optional<fs::path> pathWithin(const fs::path &Path,
                                   const fs::path &Folder) {
  fs::path Rest =
      Path.lexically_normal().lexically_relative(Folder.lexically_normal());
  if (Rest.empty() || *Rest.begin() == "..")
    return std::nullopt;
  return Rest;
}

void makePathsRelative(Report &R, const fs::path &Root) {
  Renamer([Base = resolve(Root)](const std::string &File) {
    return nameFrom(Base, resolve(File));
  })(R);
}

std::string PathMap::operator()(const std::string &Path) const {
  for (const auto &[Old, New] : std::views::reverse(Moves))
    if (std::optional<fs::path> Rest = pathWithin(Path, Old))
      return *Rest == "." ? New : (New / *Rest).lexically_normal().string();
  return Path;
}

std::string adoptPath(const std::string &File, const PathMap &Map,
                      const fs::path &Root) {
  fs::path Moved = Map(File);
  return Moved.is_absolute() ? nameFrom(resolve(Root), resolve(Moved))
                             : Moved.lexically_normal().generic_string();
}

void renameFiles(Report &R,
                 std::function<std::string(const std::string &)> NewName) {
  Renamer(std::move(NewName))(R);
}

} // namespace matlens::report
