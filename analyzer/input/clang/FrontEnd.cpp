#include "analyzer/input/clang/FrontEnd.h"

#include "analyzer/support/Child.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/MemoryFile.h"
#include "analyzer/support/Reads.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace matlens {
namespace {

/// In a rule for Make, a backslash comes before a space or a `#` in a name, and
/// a dollar is doubled.
void noteDependencies(StringRef Rule) {
  std::string Name;
  while (!Rule.empty()) {
    if (Rule.starts_with("\\ ") || Rule.starts_with("\\#") ||
        Rule.starts_with("$$")) {
      Name += Rule[1];
      Rule = Rule.drop_front();
    } else if (!isSpace(Rule[0])) {
      Name += Rule[0];
    } else if (!Name.empty()) {
      noteRead(std::exchange(Name, ""));
    }
    Rule = Rule.drop_front();
  }
}

} // namespace

Expected<std::string> runFrontEnd(ArrayRef<std::string> Command,
                                  const Invocation &Meaning,
                                  FrontEndOutput Wanted) {
  Words Own{"-disable-llvm-passes"};
  if (Wanted == FrontEndOutput::ModuleInterface)
    append_values(Own, "-emit-module-interface");
  else // The order of a value's uses can decide what a pass does.
    append_values(Own, "-emit-llvm-uselists");
  MemoryFile Dependencies;
  std::string Listing = Meaning.DependencyFile;
  if (Listing.empty())
    append_values(Own, "-dependency-file", Listing = Dependencies.path(), "-MT",
                  "code", "-sys-header-deps", "-module-file-deps");

  Words All{clangPath()};
  append_range(All, Command);
  for (const std::string &Word : Own)
    append_values(All, "-Xclang", Word);
  append_values(All, "-emit-llvm", "-c", "-fno-crash-diagnostics", "-o", "-");
  ChildOutcome Run = runProgram(All);
  noteSearch(Meaning.SearchFolders, Meaning.SystemFolders);
  if (auto Rule = expectedToOptional(readFile(Listing)))
    noteDependencies((*Rule)->getBuffer());

  if (Run.How == ChildOutcome::NotStarted)
    return createStringError("cannot run " + clangPath() + ": " + Run.Cause +
                             "; MATLENS_CLANG can give the path of clang 22");
  if (Run.How != ChildOutcome::Finished)
    return createStringError(Run.How == ChildOutcome::Failed
                                 ? "clang could not compile it"
                                 : "clang crashed: " + Run.Cause);
  if (Run.Output.empty())
    return createStringError("clang wrote no IR; check the flags after `--`");
  return std::move(Run.Output);
}

} // namespace matlens
