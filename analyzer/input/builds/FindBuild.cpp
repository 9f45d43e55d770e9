#include "analyzer/input/builds/FindBuild.h"

#include "analyzer/input/builds/CompileCommands.h"
#include "analyzer/input/clang/Language.h"
#include "analyzer/input/remarks/RemarkFile.h"
#include "analyzer/support/Database.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {

static bool mayBelongToBuild(const std::string &Input) {
  if (sys::fs::is_directory(Input))
    return errorToBool(findRemarkFiles(Input).takeError());
  Language::Family Written = languageOf(Input).Is;
  return Written == Language::Source || Written == Language::Header;
}

/// Whether the header lies under the source's folder, or under one that a flag
/// names.
static bool mayInclude(const CompileCommand &C, const fs::path &Header) {
  return report::pathWithin(Header, fs::path(C.File).parent_path()) ||
         any_of(C.Arguments, [&](StringRef Word) {
           return Word.consume_front("-I") &&
                  report::pathWithin(
                      Header,
                      report::resolve(fs::path(C.Directory) / Word.str()));
         });
}

void findBuild(Project &Whole, const InputOptions &Given, raw_ostream &Notes) {
  if (sys::fs::is_directory(Whole.BuildDirectory))
    if (std::optional<fs::path> Own = findDatabaseIn(Whole.BuildDirectory))
      Whole.BuildDirectory = Own->parent_path();
  bool NamesFolder = any_of(Whole.Inputs, [](const std::string &Input) {
    return sys::fs::is_directory(Input);
  });
  if (!Whole.BuildDirectory.empty() ||
      (!NamesFolder && (!Whole.LooksForBuild || !Given.ClangFlags.empty())) ||
      !all_of(Whole.Inputs, mayBelongToBuild))
    return;
  std::optional<fs::path> Database = findDatabaseAround(Whole.Inputs[0]);
  if (!Database)
    return;
  std::error_code Ignored;
  if (Whole.Inputs.size() == 1 &&
      fs::equivalent(Whole.Inputs[0], Database->parent_path(), Ignored)) {
    Whole.BuildDirectory = std::exchange(Whole.Inputs, {})[0];
    return;
  }
  auto Commands =
      expectedToOptional(readCompileCommands(*Database, Whole.Moved));
  auto IsCovered = [&](const std::string &Input) {
    fs::path Own = report::resolve(Input);
    if (languageOf(Input).Is == Language::Header)
      return any_of(*Commands, [&](const CompileCommand &C) {
        return mayInclude(C, Own);
      });
    return any_of(*Commands, [&](const CompileCommand &C) {
      return report::pathWithin(C.File, Own) ||
             C.File == report::resolveFolder(Input);
    });
  };
  if (!Commands || !all_of(Whole.Inputs, IsCovered))
    return;
  Whole.BuildDirectory = Database->parent_path();
  Notes << "matlens: note: the flags are those of "
        << fs::proximate(*Database, Ignored).string() << '\n';
}

} // namespace matlens
