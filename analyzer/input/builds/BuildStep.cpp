#include "analyzer/input/builds/BuildStep.h"

#include "lowering/support/Place.h"

#include "clang/Driver/ToolChain.h"
#include "clang/Options/Options.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::options;
using clang::driver::ParsedClangName;

namespace matlens {
namespace {

ParsedClangName readName(StringRef Program) {
  return clang::driver::ToolChain::getTargetAndModeFromProgramName(Program);
}

/// Launchers such as icecc or `cmake -E env` come before the compiler.
size_t findCompiler(ArrayRef<std::string> Command) {
  for (auto [Number, Word] : enumerate(Command)) {
    if (Word.starts_with('-') || StringRef(Word).contains('=') ||
        hasSourceName(Word))
      continue;
    if (!readName(Word).ModeSuffix.empty() &&
        sys::path::filename(Word) != "icecc")
      return Number;
  }
  return 0;
}

/// Makes the driver agree with what the words after `-cc1` say and leave out.
std::vector<Flag> readFrontEndCall(ArrayRef<std::string> Arguments) {
  Words ForDriver{"-fno-math-errno", "-fno-pic"};
  std::vector<Flag> Carried;
  for (Flag &F : parseFrontEndFlags(Arguments))
    if (F.Id == OPT_triple)
      ForDriver.push_back("--target=" + F.Values[0]);
    else if (F.Id == OPT_x || F.Id == OPT_INPUT || F.is(OPT_O_Group))
      append_range(ForDriver, F.Spelling);
    else
      Carried.push_back(std::move(F));
  std::vector<Flag> Flags = parseFlags(ForDriver);
  append_range(Flags, Carried);
  return Flags;
}

/// A `-x` holds for the inputs after it.
void findInputAndOutput(BuildStep &Step) {
  std::vector<Flag> ForLanguage;
  for (const Flag &F : Step.Flags)
    if (F.Id == OPT_o)
      Step.Output = Step.locate(F.Values[0]);
    else if (F.Id == OPT_INPUT && Step.locate(F.Values[0]) == Step.File)
      Step.SpelledFile = F.Values[0];
    else if (F.Id == OPT_driver_mode ||
             (F.Id == OPT_x && F.Carrier.empty() && Step.SpelledFile.empty()))
      ForLanguage.push_back(F);
  Step.Written = languageOf(Step.File, ForLanguage);
  // These drivers have other options, which we would misread.
  if (any_of(ForLanguage, [](const Flag &F) {
        return F.Id == OPT_driver_mode && F.Values[0] == "cl";
      }))
    Step.Written = {};
}

} // namespace

std::string BuildStep::locate(const std::string &Path) const {
  return report::resolveFolder(std::filesystem::path(Directory) / Path);
}

BuildStep readStep(const CompileCommand &Command) {
  BuildStep Step{Command.Directory, Command.File};
  Step.Written = languageOf(Step.File);
  ArrayRef<std::string> Rest = Command.Arguments;
  Rest = Rest.drop_front(findCompiler(Rest));
  if (!Rest.empty())
    Step.Compiler = Rest.consume_front();
  Step.IsFrontEndCall = !Rest.empty() && Rest[0] == "-cc1";

  Words Arguments;
  ParsedClangName Name = readName(Step.Compiler);
  if (Name.TargetIsValid || StringRef(Name.TargetPrefix).contains('-')) {
    Step.CompilerTriple = Name.TargetPrefix;
    Arguments.push_back("--target=" + Name.TargetPrefix);
  }
  if (Name.DriverMode)
    Arguments.emplace_back(Name.DriverMode);
  if (Step.IsFrontEndCall)
    Arguments.clear();
  // CMake's maps of modules exist only after a build.
  copy_if(Rest.drop_front(Step.IsFrontEndCall), std::back_inserter(Arguments),
          [&](const std::string &Word) {
            return !Word.starts_with('@') || !Word.ends_with(".modmap") ||
                   sys::fs::exists(Step.locate(Word.substr(1)));
          });

  Expected<Words> Expanded = expandFiles(Arguments, Step.Directory);
  if (!Expanded) {
    Step.Problem =
        toString(errorAt({Step.File}, toString(Expanded.takeError())));
    return Step;
  }
  Step.Flags =
      Step.IsFrontEndCall ? readFrontEndCall(*Expanded) : parseFlags(*Expanded);
  findInputAndOutput(Step);
  return Step;
}

} // namespace matlens
