#include "analyzer/count/UserCode.h"

#include "analyzer/report/Paths.h"
#include "lowering/support/Place.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {

/// Where projects and their build systems keep copies of other projects.
static bool holdsOtherProjects(const fs::path &Folder) {
  return is_contained({"3rdparty", "_deps", "extern", "external", "subprojects",
                       "third-party", "third_party", "thirdparty",
                       "vcpkg_installed", "vendor"},
                      StringRef(StringRef(Folder.native()).lower()));
}

UserCode::UserCode(const std::string &MainFile, const std::string &Root,
                   const std::vector<std::string> &SystemFolders)
    : Main(report::resolve(MainFile)), Homes{Root, Main.parent_path()} {
  // Headers often lie in a folder beside that of the sources.
  if (fs::path Above = Homes[1].parent_path(); Above.has_relative_path())
    Homes.push_back(Above);
  for (const std::string &Folder : SystemFolders)
    if (fs::path Real = report::resolve(Folder);
        !report::pathWithin(Main, Real))
      Systems.push_back(Real);
}

bool UserCode::isLibraryFile(const fs::path &File) const {
  auto Holds = [&](const fs::path &Folder) {
    return report::pathWithin(File, Folder).has_value();
  };
  auto Parted = std::ranges::mismatch(File, Main).in1;
  return any_of(Systems, Holds) || none_of(Homes, Holds) ||
         std::any_of(Parted, File.end(), holdsOtherProjects);
}

bool UserCode::isLibrary(const DIScope *Scope) const {
  if (Main.empty() || !Scope || !Scope->getFile())
    return false;
  auto [Entry, IsNew] = Known.try_emplace(Scope->getFile());
  if (IsNew)
    Entry->second = isLibraryFile(report::resolve(fileOf(*Scope)));
  return Entry->second;
}

bool UserCode::isLibrary(const Function &F) const {
  return isLibrary(F.getSubprogram());
}

bool isOutlined(StringRef Symbol) { return Symbol.contains(".omp"); }

const Function *ownerOf(const Function &Outlined) {
  SmallSetVector<const Function *, 4> Chain;
  Chain.insert(&Outlined);
  for (unsigned Next = 0; Next < Chain.size(); ++Next) {
    if (!isOutlined(Chain[Next]->getName()))
      return Chain[Next];
    for (const User *U : Chain[Next]->users())
      if (auto *I = dyn_cast<Instruction>(U))
        Chain.insert(I->getFunction());
  }
  return nullptr;
}

} // namespace matlens
