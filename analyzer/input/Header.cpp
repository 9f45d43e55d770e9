#include "analyzer/input/Header.h"

#include "analyzer/input/clang/Language.h"
#include "analyzer/support/Files.h"
#include "lowering/support/Place.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace matlens {

std::string languageOfHeader(const std::string &Path) {
  static const Regex OnlyInCxx("^[ \t]*((namespace|class) +[A-Za-z_]|template "
                               "*<|# *include *<[A-Za-z_/]+>)",
                               Regex::Newline);
  auto Text = expectedToOptional(readFile(Path));
  return Text && OnlyInCxx.match((*Text)->getBuffer()) ? "c++"
                                                       : languageOf(Path).Name;
}

void keepFunctionsOf(const std::string &Path, Module &M) {
  StringMap<bool> IsHeader;
  for (Function &F : M) {
    if (F.isDeclaration() || !F.getSubprogram() ||
        F.getSubprogram()->isArtificial())
      continue;
    auto [Entry, IsNew] = IsHeader.try_emplace(fileOf(*F.getSubprogram()));
    if (IsNew)
      Entry->second = sys::fs::equivalent(Entry->first(), Path);
    if (Entry->second && F.isDiscardableIfUnused())
      F.setLinkage(GlobalValue::WeakODRLinkage);
  }
  ModuleAnalysisManager Unused;
  GlobalDCEPass().run(M, Unused);
}

} // namespace matlens
