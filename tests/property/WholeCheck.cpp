// Builds a whole program with plain clang and with the plugin, runs both, and
// compares what they do. Where they differ, a third build decides whether the
// plugin is to blame: the program unoptimized, with its overflows trapped.

#include "tests/property/Check.h"

#include "analyzer/driver/Compile.h"
#include "analyzer/input/clang/Invocation.h"
#include "analyzer/support/Child.h"
#include "analyzer/support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cfenv>

using namespace llvm;

namespace matlens::property {
namespace {

constexpr ProgramOptions Quietly{.HoldMessages = true,
                                 .Limits = {std::chrono::seconds(120)}};
constexpr uint64_t MaxFrameGrowth = 4096;
/// Comparing objects takes two more compiles, so only some programs have it.
constexpr uint64_t SeedsPerObject = 4;

struct Behaviour {
  /// Why there is no program, if there is none.
  std::string BuildFailure;
  MD5::MD5Result Code{};
  /// The largest frame of a function, where clang tells it.
  std::optional<uint64_t> Frame;
  /// What it printed, and how it ended.
  std::string Output, Ending;
  int Exceptions = 0;

  bool hasResultsOf(const Behaviour &Other) const {
    return Output == Other.Output && Ending == Other.Ending;
  }
};

std::optional<uint64_t> largestFrame(const std::string &UsageFile) {
  auto Lines = MemoryBuffer::getFile(UsageFile);
  std::optional<uint64_t> Largest;
  if (Lines)
    for (StringRef Line : split((*Lines)->getBuffer(), '\n'))
      if (uint64_t Bytes = 0;
          to_integer(Line.split('\t').second.split('\t').first, Bytes))
        Largest = std::max(Largest.value_or(0), Bytes);
  return Largest;
}

Behaviour buildAndRun(const Program &P, const std::string &Path,
                      ArrayRef<std::string> Flags) {
  std::vector<std::string> Command{clangPath()};
  if (P.IsCxx)
    Command.emplace_back("--driver-mode=g++");
  append_range(Command, Flags);
  append_values(Command, "-w", "-x", P.IsCxx ? "c++" : "c", "-", "-x", "none",
                WHOLE_RUNTIME, "-lm", "-fuse-ld=lld", "--rtlib=compiler-rt",
                "-Wl,--wrap=malloc,--wrap=free", "-fno-crash-diagnostics",
                "-Xclang", "-stack-usage-file", "-Xclang", Path + ".su", "-o",
                Path);
  ProgramOptions Compiling = Quietly;
  Compiling.Input = P.Source;
  ChildOutcome Built = runProgram(Command, Compiling);
  if (Built.How != ChildOutcome::Finished)
    return {Built.Cause + ": " + Built.Messages};
  Behaviour Seen{.Code = *sys::fs::md5_contents(Path),
                 .Frame = largestFrame(Path + ".su")};
  ChildOutcome Ran = runProgram(Path, Quietly);
  auto [Results, Exceptions] = StringRef(Ran.Output).split("exceptions ");
  Seen.Output = Results;
  Seen.Ending = Ran.Cause;
  Exceptions.trim().getAsInteger(10, Seen.Exceptions);
  return Seen;
}

/// Whether `matlens lower` writes the very object that clang with the plugin
/// does.
std::optional<Finding> compareWithLower(const Program &P,
                                        const std::string &Path,
                                        std::vector<std::string> Flags) {
  cantFail(writeFile(Path, P.Source));
  // The bitcode of LTO has the lines that `lower` keeps for its messages.
  append_values(Flags, "-w", "-fno-lto", "-x", P.IsCxx ? "c++" : "c");
  std::vector<std::string> Command{clangPath()};
  append_range(Command, Flags);
  append_values(Command, "-c", Path, "-o", "-");
  Request Asked;
  Asked.Input = {.ClangFlags = Flags, .For = Purpose::Object};
  Asked.Targets = {std::string(nameOf(P.Lowering.Goal))};
  Expected<std::string> Object = compile(Path, Asked, CodeKind::Object);
  if (!Object)
    return Finding{Outcome::Crash, toString(Object.takeError())};
  if (*Object != runProgram(Command, Quietly).Output)
    return Finding{Outcome::OtherObject};
  return std::nullopt;
}

/// The program's flags, less all that lets a compiler choose.
std::vector<std::string> literalFlags(const Program &P) {
  std::vector<std::string> Flags{"-O0"};
  for (StringRef Flag : drop_begin(P.ClangFlags))
    if (!Flag.contains("fast") && !Flag.starts_with("-fsanitize") &&
        !Flag.starts_with("-flto"))
      Flags.push_back(Flag.str());
  if (!is_contained(Flags, "-fwrapv"))
    Flags.emplace_back("-ftrapv");
  return Flags;
}

std::string firstDifference(const Behaviour &Plain, const Behaviour &Ours) {
  if (Plain.Ending != Ours.Ending)
    return "it ends by " + (Ours.Ending.empty() ? "returning" : Ours.Ending);
  for (auto [Wanted, Got] : zip(to_vector(split(Plain.Output, '\n')),
                                to_vector(split(Ours.Output, '\n'))))
    if (Wanted != Got)
      return formatv("it prints `{0}` for `{1}`", Got, Wanted);
  return "it prints more or less";
}

Finding arbitrate(const Program &P, const Behaviour &Plain,
                  const Behaviour &Ours, const Behaviour &Literal) {
  if (!Literal.Ending.empty() || !Literal.BuildFailure.empty())
    return {Outcome::Skipped, "unoptimized, it ends by " + Literal.Ending};
  if (P.HasFreeRounding && (Literal.Exceptions & FE_INEXACT))
    return {Outcome::Skipped, "its results depend on rounding"};
  if (!Ours.hasResultsOf(Plain) && !Ours.hasResultsOf(Literal))
    return {Outcome::WrongValue, firstDifference(Plain, Ours)};
  // Plain clang's own vector code raises some that the source does not, and for
  // matrix types it does so even when unoptimized.
  int Added = Ours.Exceptions & ~(Plain.Exceptions | Literal.Exceptions);
  int Lost = ~Ours.Exceptions & Plain.Exceptions & Literal.Exceptions;
  // LLVM 22 widens a scalar half together with whatever else its register held,
  // in code that the plugin never touched.
  if (Added == FE_INVALID && StringRef(P.Source).contains("_Float16"))
    return {Outcome::Skipped, "with halves, LLVM raises `invalid` by chance"};
  if (Added || (Lost && !is_contained(P.ClangFlags, "-fenable-matrix")))
    return {Outcome::WrongExceptions,
            formatv("it raises {0:x} for {1:x}", Ours.Exceptions,
                    Literal.Exceptions)};
  return {Outcome::SameAsUnoptimized};
}

} // namespace

Finding checkWhole(const Program &P, const CheckOptions &Opts) {
  SmallString<64> Folder;
  cantFail(errorCodeToError(sys::fs::createUniqueDirectory("matlens", Folder)));
  scope_exit Cleanup(
      [&] { cantFail(errorCodeToError(sys::fs::remove_directories(Folder))); });
  auto In = [&](const char *Name) { return (Folder + "/" + Name).str(); };

  Behaviour Plain = buildAndRun(P, In("plain"), P.ClangFlags);
  if (!Plain.BuildFailure.empty())
    return {Outcome::NotRun, "plain clang: " + Plain.BuildFailure};
  std::vector<std::string> Flags = P.ClangFlags;
  append_values(Flags, "-fpass-plugin=" + Opts.Plugin, "-mllvm",
                "-matlens=" + P.PluginOptions, "-Xclang", "-llvm-verify-each");
  Behaviour Ours = buildAndRun(P, In("ours"), Flags);
  if (!Ours.BuildFailure.empty())
    return {StringRef(Ours.BuildFailure).contains("Broken") ? Outcome::BadIR
                                                            : Outcome::Crash,
            Ours.BuildFailure};

  if (Opts.Plugin == PLUGIN && Opts.Seed % SeedsPerObject == 0)
    if (std::optional<Finding> Other = compareWithLower(P, In("source"), Flags))
      return *Other;

  // A sanitizer adds to a frame for each access that it checks.
  bool IsSanitized = any_of(P.ClangFlags, [](StringRef Flag) {
    return Flag.starts_with("-fsanitize");
  });
  if (!IsSanitized && Ours.Frame && Plain.Frame &&
      *Ours.Frame > *Plain.Frame + MaxFrameGrowth)
    return {Outcome::LargeFrame,
            formatv("{0} bytes for {1}", *Ours.Frame, *Plain.Frame)};
  if (!Ours.hasResultsOf(Plain) || Ours.Exceptions != Plain.Exceptions)
    return arbitrate(P, Plain, Ours,
                     buildAndRun(P, In("literal"), literalFlags(P)));
  if (!Plain.Ending.empty())
    return {Outcome::Skipped, "both end by " + Plain.Ending};
  return {Ours.Code == Plain.Code ? Outcome::Declined : Outcome::Same};
}

} // namespace matlens::property
