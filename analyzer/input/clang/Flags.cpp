#include "analyzer/input/clang/Flags.h"

#include "analyzer/input/clang/Invocation.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Reads.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
using namespace clang::options;

namespace matlens {
namespace {

/// Holds the files that flags name to the rules of any other input.
class FlagFiles : public vfs::ProxyFileSystem {
public:
  FlagFiles() : ProxyFileSystem(vfs::createPhysicalFileSystem()) {}

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    if (ErrorOr<vfs::Status> Found = status(Path);
        Found && (Found->getSize() > MaxInputBytes ||
                  Found->getType() == sys::fs::file_type::character_file))
      return std::make_error_code(std::errc::file_too_large);
    noteRead(Path);
    return ProxyFileSystem::openFileForRead(Path);
  }
};

SmallVector<const char *> pointersTo(ArrayRef<std::string> All) {
  return map_to_vector(All, [](const std::string &W) { return W.c_str(); });
}

std::vector<Flag> cut(ArrayRef<std::string> All, ClangVisibility For) {
  unsigned Incomplete = 0, Missing = 0;
  opt::InputArgList Parsed = clang::getDriverOptTable().ParseArgs(
      pointersTo(All), Incomplete, Missing, opt::Visibility(For));
  std::vector<Flag> Flags;
  std::vector<size_t> Starts;
  for (const opt::Arg *A : Parsed) {
    Flags.push_back({A->getOption().getUnaliasedOption().getID(),
                     Words(A->getValues().begin(), A->getValues().end())});
    Starts.push_back(A->getIndex());
  }
  if (Missing) {
    Flags.push_back({OPT_UNKNOWN});
    Starts.push_back(Incomplete);
  }
  Starts.push_back(All.size());
  for (auto [Number, F] : enumerate(Flags))
    F.Spelling.assign(All.begin() + Starts[Number],
                      All.begin() + Starts[Number + 1]);
  return Flags;
}

/// As in clang, the flags of config files come before all others.
Expected<Words> expandConfigFiles(ArrayRef<std::string> All, FlagFiles &Files) {
  std::vector<Flag> Flags = cut(All, ClangOption);
  SmallVector<StringRef> Folders;
  for (const Flag &F : Flags)
    if (F.Id == OPT_config_user_dir_EQ || F.Id == OPT_config_system_dir_EQ)
      Folders.push_back(F.Values[0]);
  std::string Program = clangPath();
  Folders.push_back(sys::path::parent_path(Program));
  BumpPtrAllocator Memory;
  cl::ExpansionContext Expander(Memory, cl::tokenizeConfigFile, &Files);
  Expander.setSearchDirs(Folders);

  Words Expanded;
  for (const Flag &F : Flags) {
    if (F.Id != OPT_config)
      continue;
    SmallString<128> Path;
    SmallVector<const char *> Contents;
    if (!Expander.findConfigFile(F.Values[0], Path))
      return createStringError("its config file " + F.Values[0] +
                               " is missing");
    if (Error Failed = Expander.readConfigFile(Path, Contents))
      return Failed;
    // A dollar marks a flag for the linker.
    copy_if(Contents, std::back_inserter(Expanded),
            [](StringRef Word) { return !Word.starts_with('$'); });
  }
  erase_if(Flags, [](const Flag &F) { return F.Id == OPT_config; });
  append_range(Expanded, spell(Flags));
  return Expanded;
}

} // namespace

bool Flag::is(unsigned OptionOrGroup) const {
  return clang::getDriverOptTable().getOption(Id).matches(OptionOrGroup);
}

Expected<Words> expandFiles(ArrayRef<std::string> Given,
                            const std::string &Directory) {
  FlagFiles Files;
  if (std::error_code Failed =
          Files.setCurrentWorkingDirectory(Directory.empty() ? "." : Directory))
    return createStringError("cannot enter its directory " + Directory + ": " +
                             Failed.message() + "; --path-map can move it");
  BumpPtrAllocator Memory;
  cl::ExpansionContext Expander(Memory, cl::TokenizeGNUCommandLine, &Files);
  SmallVector<const char *> Expanded = pointersTo(Given);
  if (Error Failed = Expander.expandResponseFiles(Expanded))
    return Failed;
  for (StringRef Word : Expanded)
    if (Word.consume_front("@"))
      return createStringError("its response file " + Word + " is missing");
  return expandConfigFiles(Words(Expanded.begin(), Expanded.end()), Files);
}

std::vector<Flag> parseFlags(ArrayRef<std::string> Expanded) {
  std::vector<Flag> Flags;
  Words ForPreprocessor, ForFrontEnd;
  for (Flag &F : cut(Expanded, ClangOption)) {
    // The driver takes -Wp,-MD,FILE for its own -MD -MF FILE.
    if (F.Id == OPT_Wp_COMMA && !F.Values.empty() &&
        (F.Values[0] == "-MD" || F.Values[0] == "-MMD"))
      F.Id = OPT_MD;
    if (F.Id == OPT_Wp_COMMA || F.Id == OPT_Xpreprocessor)
      append_range(ForPreprocessor, F.Values);
    else if (F.Id == OPT_Xclang)
      append_range(ForFrontEnd, F.Values);
    else
      Flags.push_back(std::move(F));
  }
  append_range(Flags, parseFrontEndFlags(ForPreprocessor, "-Xpreprocessor"));
  append_range(Flags, parseFrontEndFlags(ForFrontEnd));
  return Flags;
}

std::vector<Flag> parseFrontEndFlags(ArrayRef<std::string> Expanded,
                                     const std::string &Carrier) {
  std::vector<Flag> Flags = cut(Expanded, CC1Option);
  for (Flag &F : Flags)
    F.Carrier = Carrier;
  return Flags;
}

Words spell(ArrayRef<Flag> Flags) {
  Words All;
  for (const Flag &F : Flags)
    for (const std::string &Word : F.Spelling) {
      if (!F.Carrier.empty())
        All.push_back(F.Carrier);
      All.push_back(Word);
    }
  return All;
}

bool refusesDebugInfo(ArrayRef<Flag> Flags) {
  for (const Flag &F : reverse(Flags))
    if (F.is(OPT_g_Group))
      return F.Id == OPT_g0 || F.Id == OPT_ggdb0;
  return false;
}

bool loadsOurPlugin(const Flag &F) {
  return is_contained({OPT_fpass_plugin_EQ, OPT_fplugin_EQ, OPT_load}, F.Id) &&
         sys::path::stem(F.Values[0]) == "matlens-plugin";
}

std::optional<std::string> pluginOptionsOf(const Flag &F) {
  if (F.Id != OPT_mllvm)
    return std::nullopt;
  auto [Name, Options] = StringRef(F.Values[0]).ltrim('-').split('=');
  return Name == "matlens" ? std::optional(Options.str()) : std::nullopt;
}

} // namespace matlens
