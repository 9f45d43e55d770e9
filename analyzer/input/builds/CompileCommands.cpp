#include "analyzer/input/builds/CompileCommands.h"

#include "analyzer/support/Database.h"
#include "analyzer/support/JsonFile.h"

#include "clang/Tooling/JSONCompilationDatabase.h"

#include <nlohmann/json.hpp>

using namespace llvm;
namespace fs = std::filesystem;
namespace tooling = clang::tooling;

namespace matlens {

/// Clang reads the database as YAML, which knows no surrogate pairs, and
/// refuses the keys that some tools add. So it gets the JSON written afresh.
static std::string tidied(const JsonCursor &Top) {
  nlohmann::json Entries = nlohmann::json::array();
  for (const JsonCursor &Entry : Top.elements()) {
    nlohmann::json &Known = Entries.emplace_back(nlohmann::json::object());
    for (const char *Key : {"directory", "file", "arguments", "command"})
      if (std::optional<JsonCursor> Own = Entry.find(Key))
        Known[Key] = Own->value();
  }
  return Entries.dump(1);
}

/// A path may be joined to its flag, as in -I/usr/include.
static std::string movePathIn(const std::string &Word,
                              const report::PathMap &Moved) {
  size_t Slash = Word.find('/');
  if (Slash == std::string::npos || Word.find('.') < Slash)
    return Word;
  return Word.substr(0, Slash) + Moved(Word.substr(Slash));
}

Expected<std::vector<CompileCommand>>
readCompileCommands(const std::string &Path, const report::PathMap &Moved) {
  std::error_code Ignored;
  fs::path File = Path;
  if (!fs::is_regular_file(File, Ignored))
    File = findDatabaseIn(File).value_or(File / DatabaseName);
  if (!fs::exists(File, Ignored))
    return errorAt({File}, "there is no such file; CMake writes it with "
                           "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  Expected<std::string> Text = readJsonFile(File, tidied);
  if (!Text)
    return Text.takeError();
  std::string Complaint;
  auto Database = tooling::JSONCompilationDatabase::loadFromBuffer(
      *Text, Complaint, tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    return errorAt({File}, "invalid compile database: " + Complaint);

  fs::path Home = report::resolve(File).parent_path();
  std::vector<CompileCommand> All;
  for (tooling::CompileCommand &C : Database->getAllCompileCommands()) {
    for (std::string &Word : C.CommandLine)
      Word = movePathIn(Word, Moved);
    All.push_back(
        {report::resolve(Moved(Home / C.Directory)),
         report::resolveFolder(Moved(Home / C.Directory / C.Filename)),
         std::move(C.CommandLine)});
  }
  return All;
}

} // namespace matlens
