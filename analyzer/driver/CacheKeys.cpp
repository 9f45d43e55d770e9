#include "analyzer/driver/CacheKeys.h"

#include "analyzer/driver/Cache.h"
#include "analyzer/input/clang/AllowList.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace matlens {

static std::string stampOf(const std::string &Program) {
  sys::fs::file_status Status;
  if (sys::fs::status(Program, Status))
    return "absent";
  return formatv("{0} {1}", Status.getSize(),
                 Status.getLastModificationTime().time_since_epoch().count());
}

/// The programs, and where clang looks for the system's headers. That depends
/// on the environment and on which GCC is installed.
static Words describeTools() {
  Words All{MATLENS_VERSION, LLVM_VERSION_STRING, stampOf("/proc/self/exe"),
            stampOf(clangPath()), sys::getHostCPUName().str()};
  for (const char *Language : {"c", "c++"})
    if (auto Usual = expectedToOptional(interpret({"-x", Language, "-c", "-"})))
      append_range(All, Usual->SearchFolders);
  return All;
}

bool mayBeCached(const Request &Asked, const report::Settings &MadeWith) {
  std::optional<Words> Expanded =
      expectedToOptional(expandFiles(Asked.Input.ClangFlags));
  if (!Expanded || Asked.runsCode() || MadeWith.contains("device"))
    return false;
  // Other flags may have clang write files, or run code.
  std::vector<Flag> Flags = parseFlags(*Expanded);
  size_t Given = Flags.size();
  std::set<std::string> LeftOut;
  keepAllowed(Flags, LeftOut);
  return Flags.size() == Given;
}

CacheKeys::CacheKeys(const Request &Asked, const report::Settings &MadeWith,
                     FileStates &Files) {
  Words ForCode = describeTools(), ForCounts;
  for (const auto &[Name, Values] : MadeWith)
    append_values(Name == "set" || Name == "estimate" ? ForCounts : ForCode,
                  Name, digestOf(Values));
  append_values(
      ForCode, digestOf(Asked.Input.ClangFlags), Asked.Input.Cpu,
      Asked.Input.DefaultTriple, Asked.Root,
      Files.digestOfFile(Asked.TuningFile),
      Files.digestOfFile(Asked.Input.ProfileFile),
      formatv("{0} {1}", Asked.impliesStock(), Asked.StockSizeLimit).str());
  append_values(
      ForCounts, digestOf(Asked.Functions),
      formatv("{0} {1} {2}", Asked.TryNarrow, Asked.Estimate, Asked.Advise)
          .str());
  for (const auto &[Symbol, File] : Asked.Held)
    append_values(ForCounts, Symbol, File);
  Compiling = digestOf(ForCode);
  Counting = digestOf(ForCounts);
}

std::string CacheKeys::forCompiling(const TranslationUnit &U) const {
  return digestOf({Compiling, U.Path, U.Directory, U.SpelledPath,
                   U.Directory.empty() ? report::resolve(".").string() : "",
                   digestOf(U.Flags), digestOf(U.Members),
                   digestOf(U.OtherMembers), digestOf(U.Builds)});
}

} // namespace matlens
