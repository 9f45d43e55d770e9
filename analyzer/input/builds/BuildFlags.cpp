#include "analyzer/input/builds/BuildFlags.h"

#include "analyzer/input/builds/Toolchain.h"
#include "analyzer/input/clang/AllowList.h"
#include "analyzer/input/clang/Invocation.h"
#include "analyzer/support/Child.h"
#include "analyzer/support/Strings.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace llvm;
using namespace clang::options;

namespace matlens {
namespace {

void warnAbout(const std::set<std::string> &Flags, StringRef Which) {
  if (!Flags.empty())
    errs() << "matlens: warning: left out flags that " << Which << ": "
           << printable(join(Flags, " ")) << '\n';
}

constexpr StringLiteral NotForFiles = "a file may not give to clang";

/// These differ from file to file, and no compiler has its own.
bool namesPathOrMacro(const Flag &F) {
  return is_contained({OPT_D, OPT_U, OPT_I, OPT_fmodule_file}, F.Id) ||
         F.is(OPT_clang_i_Group);
}

/// Takes the flags one by one, and keeps each with which clang is content. A
/// flag may need a later one, so the refused ones are tried again.
std::vector<Flag> findRefused(ArrayRef<Flag> Flags, const Words &Input) {
  std::vector<bool> Taken(Flags.size(), true);
  auto Select = [&](bool Wanted) {
    std::vector<Flag> Some;
    for (auto [F, IsTaken] : zip(Flags, Taken))
      if (IsTaken == Wanted)
        Some.push_back(F);
    return Some;
  };
  auto IsContent = [&] {
    Words Command = spell(Select(true));
    append_range(Command, Input);
    // The driver aborts on some values.
    return runInChild([&](raw_ostream &OS) {
             close(STDERR_FILENO);
             if (!errorToBool(interpret(Command).takeError()))
               OS << "content";
           }).Output == "content";
  };
  if (IsContent())
    return {};
  Taken.flip();
  for (bool Gained = true; std::exchange(Gained, false);)
    for (size_t Next : seq(Flags.size()))
      if (!Taken[Next]) {
        Taken[Next] = true;
        Taken[Next] = IsContent();
        Gained |= Taken[Next];
      }
  return Select(false);
}

} // namespace

BuildFlags::BuildFlags(ArrayRef<BuildStep> All, Words MayRun)
    : MayRun(std::move(MayRun)) {
  for (const BuildStep &Step : All)
    if (Step.Written.Is == Language::Header)
      Headers.push_back(&Step);
}

/// Meson names only the precompiled file, or a header that GCC finds in that
/// form alone. The step that makes it knows where the header is.
void BuildFlags::findHeadersToPrecompile(const BuildStep &Step,
                                         std::vector<Flag> &Flags) const {
  Words Added;
  for (const BuildStep *Header : Headers) {
    auto IsItsOutput = [&](const Flag &F) {
      return F.Id == OPT_include_pch &&
             Step.locate(F.Values[0]) == Header->Output;
    };
    if (any_of(Flags, IsItsOutput)) {
      erase_if(Flags, IsItsOutput);
      append_values(Added, "-Xpreprocessor", "-include", "-Xpreprocessor",
                    Header->File);
    }
    for (const Flag &F : Flags)
      if (F.Id == OPT_include && any_of(Flags, [&](const Flag &Folder) {
            return Folder.Id == OPT_I &&
                   Step.locate(Folder.Values[0] + "/" + F.Values[0] + ".gch") ==
                       Header->Output;
          }))
        append_values(Added, "-idirafter",
                      sys::path::parent_path(Header->File).str());
  }
  append_range(Flags, parseFlags(Added));
}

void BuildFlags::dropRefused(const BuildStep &Step, std::vector<Flag> &Flags) {
  std::vector<Flag> Doubtful;
  copy_if(Flags, std::back_inserter(Doubtful), std::not_fn(namesPathOrMacro));
  Words Input{"-working-directory", Step.Directory, "-c", "-x",
              Step.Written.Name,    "source"};
  Words Key = spell(Doubtful);
  append_range(Key, Input);
  auto [Entry, IsNew] = Refusals.try_emplace(Key);
  if (IsNew)
    Entry->second = findRefused(Doubtful, Input);

  // Objects for GCC's LTO are of another kind than those for clang's.
  bool IsClang = StringRef(findCompiler(Step)).contains("clang") ||
                 StringRef(Step.Compiler).contains("clang");
  erase_if(Flags, [&](const Flag &F) {
    bool Goes =
        is_contained(Entry->second, F) || (F.Id == OPT_flto_EQ && !IsClang);
    if (Goes)
      Refused.insert(join(F.Spelling, " "));
    return Goes;
  });
}

const Words &BuildFlags::toolchainOf(const BuildStep &Step) {
  Words Key{Step.Directory, Step.Compiler, Step.Written.Name};
  for (const Flag &F : Step.Flags)
    if (is_contained({OPT__sysroot_EQ, OPT_isysroot, OPT_stdlib_EQ,
                      OPT_nostdinc, OPT_nostdincxx, OPT_nostdlibinc},
                     F.Id))
      append_range(Key, F.Spelling);
  auto [Entry, IsNew] = Toolchains.try_emplace(Key);
  if (IsNew)
    Entry->second = toolchainFlags(Step, MayRun);
  return Entry->second;
}

std::vector<Flag> BuildFlags::of(const BuildStep &Step) {
  std::vector<Flag> Flags = Step.Flags;
  erase_if(Flags, [&](const Flag &F) {
    if (F.Id == OPT_UNKNOWN)
      Refused.insert(join(F.Spelling, " "));
    return F.Id == OPT_UNKNOWN || F.Id == OPT_x;
  });
  keepAllowed(Flags, NotAllowed);
  // The build reports warnings. Here they would bury the errors, and clang
  // makes errors of some that GCC lets pass.
  append_range(Flags, parseFlags({"-Wno-everything", "-w"}));
  erase_if(Flags, [](const Flag &F) {
    return F.Id == OPT_W_Joined && F.Values[0] != "no-everything";
  });
  // Saying nothing gives the same object, and lets a report have its lines.
  if (refusesDebugInfo(Flags))
    erase_if(Flags, [](const Flag &F) { return F.is(OPT_g_Group); });
  findHeadersToPrecompile(Step, Flags);
  dropRefused(Step, Flags);

  Words Own = toolchainOf(Step);
  append_values(Own, "-fdiagnostics-absolute-paths", "-x", Step.Written.Name);
  std::vector<Flag> All = parseFlags(Own);
  append_range(All, Flags);
  return All;
}

void BuildFlags::warnAboutLeftOut() const {
  warnAbout(Refused, "clang does not take");
  warnAbout(NotAllowed, NotForFiles);
}

Expected<Words> screenRecordedFlags(const Words &Recorded) {
  Expected<Words> Expanded = expandFiles(Recorded);
  if (!Expanded)
    return Expanded;
  std::vector<Flag> Flags = parseFlags(*Expanded);
  std::set<std::string> NotAllowed;
  keepAllowed(Flags, NotAllowed);
  warnAbout(NotAllowed, NotForFiles);
  return spell(Flags);
}

} // namespace matlens
