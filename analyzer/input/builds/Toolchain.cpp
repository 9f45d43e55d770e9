// A GCC for the triple T, installed under P, has this layout:
//
//   P/bin/T-gcc
//   P/lib/gcc/T/VERSION/include     its built-in headers; clang has its own
//   P/T/include                     the C library of a bare machine
//   P/T/include/c++/VERSION         the C++ library
//   P/T/libc or P/T/sysroot         the root of a whole system, with
//   usr/include
//
// Debian has P/lib/T in place of P/T, and Android has P/sysroot.

#include "analyzer/input/builds/Toolchain.h"

#include "analyzer/support/Child.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"

using namespace llvm;
using namespace clang::options;
namespace fs = std::filesystem;

namespace matlens {
namespace {

constexpr std::chrono::seconds QueryTime(30);

bool isFolder(const fs::path &Path) {
  return sys::fs::is_directory(Path.string());
}

const Flag *lastOf(const BuildStep &Step, std::initializer_list<ID> Ids) {
  for (const Flag &F : reverse(Step.Flags))
    if (is_contained(Ids, F.Id))
      return &F;
  return nullptr;
}

/// The entry of \p Folder that is named by the highest version.
std::optional<fs::path> newestIn(const fs::path &Folder) {
  std::optional<std::pair<VersionTuple, fs::path>> Best;
  std::error_code Ignored;
  for (const fs::directory_entry &Entry :
       fs::directory_iterator(Folder, Ignored))
    if (VersionTuple Own; !Own.tryParse(Entry.path().filename().string()) &&
                          (!Best || Own > Best->first))
      Best = {Own, Entry.path()};
  return Best ? std::optional(Best->second) : std::nullopt;
}

Words cxxLibraryFlags(const BuildStep &Step, ArrayRef<fs::path> Roots) {
  if (!Step.Written.Name.starts_with("c++") ||
      lastOf(Step, {OPT_nostdincxx, OPT_stdlib_EQ}))
    return {};
  for (const fs::path &Root : Roots)
    if (std::optional<fs::path> Library = newestIn(Root / "include" / "c++"))
      return {"-stdlib++-isystem", *Library,
              "-stdlib++-isystem", *Library / Step.CompilerTriple,
              "-stdlib++-isystem", *Library / "backward"};
  return {};
}

Words flagsFromLayout(const BuildStep &Step, const fs::path &Prefix) {
  Words Flags;
  // Clang looks under /usr by itself, where systems share their headers.
  bool IsSystems = Prefix == "/usr";
  if (!IsSystems && !Prefix.empty() && isFolder(Prefix / "lib" / "gcc"))
    Flags.push_back("--gcc-toolchain=" + Prefix.string());
  const std::string &Arch = Step.CompilerTriple;
  if (Arch.empty())
    return Flags;

  const Flag *Given = lastOf(Step, {OPT__sysroot_EQ, OPT_isysroot});
  std::vector<fs::path> Roots;
  if (Given)
    Roots.emplace_back(Step.locate(Given->Values[0]));
  if (!Prefix.empty())
    append_values(Roots, Prefix / Arch / "libc", Prefix / Arch / "sysroot",
                  Prefix / "sysroot", Prefix / Arch, Prefix / "lib" / Arch);
  append_range(Flags, cxxLibraryFlags(Step, Roots));
  auto Root = find_if(Roots, [](const fs::path &Own) {
    return isFolder(Own / "usr" / "include") || isFolder(Own / "include");
  });
  if (Root == Roots.end())
    return Flags;
  if (!Given && !IsSystems)
    Flags.push_back("--sysroot=" + Root->string());
  append_values(Flags, "-idirafter", *Root / "include");
  return Flags;
}

/// GCC and clang both list their folders under -v, each after a space.
std::optional<Words> askCompiler(const BuildStep &Step,
                                 const std::string &Compiler) {
  ChildOutcome Run =
      runProgram({Compiler, "-E", "-v", "-x", Step.Written.Name, "-"},
                 {.HoldMessages = true, .Limits = {QueryTime}});
  StringRef List = StringRef(Run.Messages)
                       .split("#include <...> search starts here:\n")
                       .second.split("End of search list.")
                       .first;
  if (Run.How != ChildOutcome::Finished || List.empty())
    return std::nullopt;
  Words Flags{"-nostdlibinc"};
  for (StringRef Folder : split(List.trim(), "\n ")) {
    // The compiler's built-in headers are written for it alone.
    if (!sys::fs::exists(Folder + "/stdarg.h"))
      append_values(Flags, "-idirafter", Folder.str());
  }
  return Flags;
}

} // namespace

std::string findCompiler(const BuildStep &Step) {
  if (StringRef(Step.Compiler).contains('/'))
    return report::resolve(Step.locate(Step.Compiler));
  ErrorOr<std::string> Found = Step.Compiler.empty()
                                   ? ErrorOr<std::string>(std::string())
                                   : sys::findProgramByName(Step.Compiler);
  return Found && !Found->empty() ? report::resolve(*Found).string() : "";
}

Words toolchainFlags(const BuildStep &Step, ArrayRef<std::string> MayRun) {
  if (Step.IsFrontEndCall || lastOf(Step, {OPT_nostdinc, OPT_nostdlibinc}))
    return {};
  std::string Compiler = findCompiler(Step);
  if (any_of(MayRun, [&](const std::string &Glob) {
        return cantFail(GlobPattern::create(Glob)).match(Compiler);
      })) {
    if (std::optional<Words> Answer = askCompiler(Step, Compiler))
      return *Answer;
    errs() << "matlens: warning: " << Compiler
           << " did not say where its headers are\n";
  }
  return flagsFromLayout(Step, fs::path(Compiler).parent_path().parent_path());
}

} // namespace matlens
