#include "analyzer/project/CompileCommands.h"

#include "analyzer/input/Clang.h"
#include "analyzer/input/JsonFile.h"
#include "lowering/graph/Place.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace matlens {

static bool fromJSON(const json::Value &Entry, CompileCommand &Out,
                     json::Path At) {
  json::ObjectMapper Fields(Entry, At);
  std::string Line;
  if (!Fields || !Fields.map("directory", Out.Directory) ||
      !Fields.map("file", Out.File) ||
      !Fields.mapOptional("arguments", Out.Words) ||
      !Fields.mapOptional("command", Line))
    return false;
  if (Out.Words.empty()) {
    BumpPtrAllocator Memory;
    StringSaver Saver(Memory);
    SmallVector<const char *> Words;
    cl::TokenizeGNUCommandLine(Line, Saver, Words);
    Out.Words.assign(Words.begin(), Words.end());
  }
  if (Out.Words.empty())
    At.report("expected \"arguments\" or \"command\"");
  return !Out.Words.empty();
}

Expected<std::vector<CompileCommand>>
readCompileCommands(const std::string &Path, const report::PathMap &Moved) {
  std::error_code Ignored;
  fs::path File = Path;
  if (!fs::is_regular_file(File, Ignored))
    File /= "compile_commands.json";
  if (!fs::exists(File, Ignored))
    return errorAt({File}, "there is no such file; CMake writes it with "
                           "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  std::vector<CompileCommand> All;
  if (Error Invalid = readJsonFile(File, All))
    return Invalid;
  erase_if(All,
           [](const CompileCommand &C) { return !isSourceFile(C.File, {}); });

  fs::path Home = report::resolve(File).parent_path();
  for (CompileCommand &C : All) {
    C.File = report::resolve(Moved(Home / C.Directory / C.File));
    C.Directory = report::resolve(Moved(Home / C.Directory));
    // A path may be joined to its flag, as in -I/usr/include.
    for (std::string &Word : C.Words)
      if (size_t Slash = Word.find('/');
          Slash != std::string::npos &&
          StringRef(Word).take_front(Slash).find('.') == StringRef::npos)
        Word = Word.substr(0, Slash) + Moved(Word.substr(Slash));
  }
  return All;
}

} // namespace matlens
