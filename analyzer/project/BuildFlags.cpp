#include "analyzer/project/BuildFlags.h"

#include "analyzer/input/Clang.h"
#include "analyzer/process/Child.h"
#include "lowering/graph/Place.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace matlens {
namespace {

using Words = std::vector<std::string>;

/// These keep the next word.
constexpr std::array WithValue = {
    "-I",       "-D",        "-U",           "-F",
    "-B",       "-x",        "-isystem",     "-iquote",
    "-imacros", "-isysroot", "-idirafter",   "-iprefix",
    "-target",  "--sysroot", "-iwithprefix", "-cxx-isystem"};

/// These go, with the next word.
constexpr std::array DroppedWithValue = {"-o",
                                         "-MF",
                                         "-MT",
                                         "-MQ",
                                         "-MJ",
                                         "--param",
                                         "-mllvm",
                                         "-Xassembler",
                                         "-Xlinker",
                                         "-include-pch",
                                         "-dumpbase",
                                         "-dumpdir",
                                         "-aux-info",
                                         "-dumpbase-ext",
                                         "-Xpreprocessor",
                                         "--serialize-diagnostics"};
constexpr std::array FrontEndDroppedWithValue = {
    "-include-pch", "-load", "-plugin", "-add-plugin", "-mllvm"};

/// These write other files, add code or passes, or change the names and debug
/// info that a report goes by.
constexpr std::array DroppedPrefixes = {"-o",
                                        "-M",
                                        "-W",
                                        "-R",
                                        "-O",
                                        "-g",
                                        "-l",
                                        "-L",
                                        "-pedantic",
                                        "-pg",
                                        "-save-temps",
                                        "--save-temps",
                                        "--coverage",
                                        "--param",
                                        "-specs",
                                        "--specs",
                                        "-fcoverage",
                                        "-ftest-coverage",
                                        "-fprofile",
                                        "-fauto-profile",
                                        "-fsanitize",
                                        "-fno-sanitize",
                                        "-flto",
                                        "-fwhole-program",
                                        "-fplugin",
                                        "-fpass-plugin",
                                        "-fsave-optimization-record",
                                        "-foptimization-record",
                                        "-fopt-info",
                                        "-fdump",
                                        "-fdiagnostics",
                                        "-fcolor-diagnostics",
                                        "-fdebug",
                                        "-ffile-prefix-map",
                                        "-ffile-compilation-dir",
                                        "-fdiscard-value-names",
                                        "-ftime-",
                                        "-fstack-usage",
                                        "-frandom-seed",
                                        "-fsyntax-only",
                                        "-emit-"};

bool isDropped(StringRef Flag) {
  return Flag == "-" || Flag == "--" || Flag == "-c" || Flag == "-S" ||
         Flag == "-E" ||
         (!Flag.starts_with("-Wp,-D") && !Flag.starts_with("-Wp,-U") &&
          any_of(DroppedPrefixes,
                 [&](StringRef Prefix) { return Flag.starts_with(Prefix); }));
}

/// Skips the launcher and the compiler, and gives the flags that the compiler's
/// name implies, as in aarch64-linux-gnu-g++-12.
Words takeCompiler(ArrayRef<const char *> &Rest) {
  static const Regex Compiler(
      R"(^(.*-)?(cc|gcc|clang|icx|c\+\+|g\+\+|clang\+\+|icpx)(-[0-9.]+)?$)");
  for (auto [Number, Word] : enumerate(Rest)) {
    SmallVector<StringRef> Parts;
    if (StringRef(Word).starts_with('-') || StringRef(Word).contains('=') ||
        !Compiler.match(sys::path::filename(Word), &Parts))
      continue;
    Words Implied;
    StringRef Prefix = Parts[1].rtrim('-');
    if (Triple(Prefix).getArch() != Triple::UnknownArch)
      Implied.push_back("--target=" + Prefix.str());
    if (Parts[2].ends_with("++") || Parts[2] == "icpx")
      Implied.emplace_back("--driver-mode=g++");
    Rest = Rest.drop_front(Number + 1);
    return Implied;
  }
  return {};
}

/// Words that are no flags are the input or the launcher, and go too.
Words translate(ArrayRef<const char *> Rest) {
  Words Flags = takeCompiler(Rest);
  auto Next = [&]() -> std::string {
    return Rest.empty() ? "" : Rest.consume_front();
  };
  while (!Rest.empty()) {
    std::string Flag = Next();
    if (Flag == "-Xclang") {
      std::string Inner = Next();
      if (is_contained(FrontEndDroppedWithValue, Inner) ||
          Inner.starts_with("-plugin-arg"))
        Rest = Rest.drop_front(std::min<size_t>(2, Rest.size()));
      else
        append_values(Flags, Flag, Inner);
    } else if (Flag == "-include") {
      // The driver would prefer a precompiled header beside it, even GCC's.
      append_values(Flags, "-Xclang", Flag, "-Xclang", Next());
    } else if (is_contained(WithValue, Flag)) {
      Flags.push_back((Flag == "-target"     ? "--target="
                       : Flag == "--sysroot" ? "--sysroot="
                                             : Flag) +
                      Next());
    } else if (is_contained(DroppedWithValue, Flag)) {
      Next();
    } else if (Flag == "-Ofast") {
      Flags.emplace_back("-ffast-math");
    } else if (Flag.starts_with('-') && !isDropped(Flag)) {
      Flags.push_back(Flag);
    }
  }
  return Flags;
}

/// Clang's driver quotes each flag that it refuses, or the part up to its `=`.
std::set<std::string> askClang(const Words &Flags) {
  Words Command{clangPath().str(), "-###", "-fsyntax-only", "-ferror-limit=0"};
  append_range(Command, Flags);
  append_values(Command, "-xc++", "/dev/null");
  std::string Said = runProgram(Command, {.HoldMessages = true}).Messages;

  std::set<std::string> Refused;
  for (StringRef Line : split(Said, '\n')) {
    Line = Line.split("; did you mean").first;
    for (const std::string &Flag : Flags)
      if (Line.contains("error: ") &&
          (Line.contains("'" + Flag + "'") ||
           Line.contains("'" + Flag.substr(0, Flag.find('=')) + "='")))
        Refused.insert(Flag);
  }
  return Refused;
}

} // namespace

void BuildFlags::dropUnknown(Words &Flags) {
  // The paths and macros differ from file to file, the rest seldom does.
  Words Doubtful;
  for (auto [Number, Flag] : enumerate(Flags))
    if ((Number == 0 || Flags[Number - 1] != "-Xclang") &&
        !StringRef("IDUFBXix").contains(Flag[1]))
      Doubtful.push_back(Flag);
  auto [Entry, IsNew] = Refused.try_emplace(Doubtful);
  std::set<std::string> &Bad = Entry->second;
  // Some flags are looked at only when the others are known.
  for (size_t Before = -1; IsNew && Before != Doubtful.size();) {
    Before = Doubtful.size();
    Bad.merge(askClang(Doubtful));
    erase_if(Doubtful, [&](const std::string &F) { return Bad.contains(F); });
  }
  erase_if(Flags, [&](const std::string &F) { return Bad.contains(F); });
  Unknown.insert(Bad.begin(), Bad.end());
}

Expected<Words> BuildFlags::of(const CompileCommand &Command) {
  SmallVector<const char *> Expanded;
  for (const std::string &Word : Command.Words)
    // CMake's module maps exist only after a build.
    if (!Word.ends_with(".modmap"))
      Expanded.push_back(Word.c_str());
  BumpPtrAllocator Memory;
  if (Error Failed = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                         .setCurrentDir(Command.Directory)
                         .expandResponseFiles(Expanded))
    return errorAt({Command.File}, toString(std::move(Failed)));
  for (StringRef Word : Expanded)
    if (Word.consume_front("@"))
      return errorAt({Command.File},
                     "its response file " + Word + " is missing");

  Words Flags = translate(Expanded);
  dropUnknown(Flags);
  // The build reports warnings; here they would bury the errors.
  Flags.emplace_back("-w");
  return Flags;
}

} // namespace matlens
