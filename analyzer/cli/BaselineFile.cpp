#include "analyzer/cli/BaselineFile.h"

#include "analyzer/input/clang/Language.h"
#include "analyzer/report/gate/Update.h"
#include "analyzer/support/JsonFile.h"
#include "analyzer/support/Symbols.h"
#include "lowering/support/Place.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using matlens::report::Baseline;

namespace matlens {

static report::FileKind kindOfFile(const std::string &Path) {
  Language::Family Written = languageOf(Path).Is;
  return Written == Language::Source ? report::FileKind::Source
         : Written == Language::Ir   ? report::FileKind::Ir
                                     : report::FileKind::Other;
}

Expected<Baseline> adoptBaseline(const MemoryBuffer &File,
                                 const Arguments &Args) {
  auto Adopt = [&](std::string &Name) {
    Name = report::adoptPath(Name, Args.Whole.Moved, Args.Asked.Root);
  };
  Expected<Baseline> Old = readJson(File, report::readBaseline);
  if (Old) {
    for (report::Summary &S : Old->Functions)
      Adopt(S.File);
    for_each(Old->Inputs, Adopt);
  }
  return Old;
}

Expected<Baseline> loadBaseline(const Arguments &Args) {
  // An empty file, as from mktemp, has nothing to lose.
  if (uint64_t Size = 0;
      sys::fs::file_size(Args.BaselineFile, Size) || Size == 0) {
    if (Args.Update)
      return Baseline{.DefaultTriple = sys::getDefaultTargetTriple()};
    return errorAt({Args.BaselineFile},
                   "there is no baseline; --update writes it");
  }
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Args.BaselineFile);
  return File ? adoptBaseline(**File, Args) : File.takeError();
}

Baseline takeUnseen(Baseline &Old, const report::Report &New,
                    const Arguments &Args) {
  return report::takeUnseen(Old, New, Args.Asked.Root, kindOfFile,
                            [&](StringRef Symbol) {
                              return isSelected(Symbol, Args.Asked.Functions);
                            });
}

size_t countFunctions(const Baseline &B) {
  std::set<report::FunctionKey> Distinct;
  for (const report::Summary &S : B.Functions)
    Distinct.insert(S);
  return Distinct.size();
}

} // namespace matlens
