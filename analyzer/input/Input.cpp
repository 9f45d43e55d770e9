#include "analyzer/input/Input.h"

#include "analyzer/input/Command.h"
#include "analyzer/input/Cpu.h"
#include "analyzer/input/Header.h"
#include "analyzer/input/Ir.h"
#include "analyzer/input/clang/FrontEnd.h"
#include "analyzer/input/clang/Language.h"
#include "analyzer/pass/LlvmPass.h"
#include "lowering/raise/intrinsics/Shapes.h"
#include "lowering/support/Place.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace matlens {
namespace {

/// Clang's driver knows of no file when it complains.
template <typename T> Expected<T> at(const std::string &Path, Expected<T> Own) {
  if (Own || Own.template errorIsA<PlacedError>())
    return Own;
  return errorAt({Path}, toString(Own.takeError()));
}

Expected<std::vector<Flag>> flagsOf(const InputOptions &Opts) {
  Expected<Words> Expanded = expandFiles(Opts.ClangFlags);
  if (!Expanded)
    return Expanded.takeError();
  return parseFlags(*Expanded);
}

bool isFromClang(const Module &M) {
  const NamedMDNode *Makers = M.getNamedMetadata("llvm.ident");
  return Makers && any_of(Makers->operands(), [](const MDNode *Maker) {
           return cast<MDString>(Maker->getOperand(0))
               ->getString()
               .contains("clang");
         });
}

Expected<ClangCommand> readSource(const std::string &Path,
                                  std::vector<Flag> Flags,
                                  const InputOptions &Opts,
                                  LLVMContext &Context, Input &In) {
  Expected<ClangCommand> Command =
      commandForSource(Path, std::move(Flags), Opts);
  if (!Command)
    return Command;
  Expected<std::string> Bitcode =
      Opts.Compiled.empty() ? runFrontEnd(Command->Arguments, Command->Meaning,
                                          FrontEndOutput::Bitcode)
                            : std::string(Opts.Compiled);
  if (!Bitcode)
    return Bitcode.takeError();
  if (Error Invalid =
          parseIr(*MemoryBuffer::getMemBuffer(*Bitcode, Path), Context)
              .moveInto(In.Code))
    return Invalid;
  if (languageOf(Path).Is == Language::Header && Opts.Compiled.empty())
    keepFunctionsOf(Path, *In.Code);
  if (Error Unknown = machineFor(*In.Code, "").moveInto(In.Machine))
    return Unknown;
  return Command;
}

Expected<ClangCommand> readIr(const MemoryBuffer &File, std::vector<Flag> Flags,
                              const InputOptions &Opts, LLVMContext &Context,
                              Input &In) {
  if (Error Invalid = parseIr(File, Context).moveInto(In.Code))
    return Invalid;
  if (In.Code->getTargetTriple().empty())
    In.Code->setTargetTriple(Triple(Opts.DefaultTriple));
  if (Error Unknown = retarget(*In.Code, Opts).moveInto(In.Machine))
    return Unknown;
  return commandForIr(In.Code->getTargetTriple(), std::move(Flags), Opts);
}

Expected<Input> read(const MemoryBuffer &File, const InputOptions &Opts,
                     LLVMContext &Context) {
  std::string Path = File.getBufferIdentifier().str();
  Expected<std::vector<Flag>> Flags = flagsOf(Opts);
  if (!Flags)
    return Flags.takeError();
  Language Own = languageOf(Path, *Flags);
  if (Own.Is == Language::Assembly || Own.Is == Language::Fortran)
    return createStringError(
        "matlens reads C, C++ and LLVM IR, and this is " +
        Twine(Own.Is == Language::Fortran ? "Fortran" : "assembly"));
  Input In{.IsSource = Path != "<stdin>" && !Own.Name.empty() &&
                       languageOf(Path).Is != Language::Ir};
  Expected<ClangCommand> Command =
      In.IsSource ? readSource(Path, std::move(*Flags), Opts, Context, In)
                  : readIr(File, std::move(*Flags), Opts, Context, In);
  if (!Command)
    return Command.takeError();

  if (Error Refused = BackEnd::start(Command->Meaning).moveInto(In.Compiler))
    return Refused;
  In.Compiler.shareSettings(*In.Machine, In.IsSource);
  bool HasMatrices = any_of(*In.Code, hasMatrixCode);
  if (HasMatrices || Command->AddsMatrixTypes)
    BackEnd::scheduleMatrixPass(HasMatrices);
  In.Order = layoutOfLlvm();
  In.PluginOptions = Command->PluginOptions;
  In.LoadsPlugin = Command->LoadsPlugin;
  In.SystemFolders = Command->Meaning.SystemFolders;
  if (In.IsSource && Command->RaisesLevel)
    In.Warnings.emplace_back(CountedAtO2);
  if (!In.IsSource && HasMatrices && isFromClang(*In.Code) &&
      !In.Compiler.namesLayout())
    In.Warnings.emplace_back(LayoutInDoubt);
  return In;
}

} // namespace

Expected<Input> readInput(const MemoryBuffer &File, const InputOptions &Opts,
                          LLVMContext &Context) {
  return at(File.getBufferIdentifier().str(), read(File, Opts, Context));
}

Error simplify(Input &In, Plugin With) {
  if (!In.IsSource)
    return Error::success();
  return In.Compiler.simplify(std::move(In.Code), With, In.IsSteered)
      .moveInto(In.Code);
}

Input withCode(const Input &In, std::unique_ptr<Module> Code) {
  return {std::move(Code), In.Machine,       In.Compiler,
          In.Order,        In.IsSource,      In.PluginOptions,
          In.Warnings,     In.SystemFolders, In.LoadsPlugin};
}

Expected<std::string> precompileModule(const std::string &Path,
                                       const InputOptions &Opts) {
  Expected<std::vector<Flag>> Flags = at(Path, flagsOf(Opts));
  if (!Flags)
    return Flags.takeError();
  Expected<ClangCommand> Command =
      at(Path, commandForSource(Path, std::move(*Flags), Opts));
  if (!Command)
    return Command.takeError();
  return at(Path, runFrontEnd(Command->Arguments, Command->Meaning,
                              FrontEndOutput::ModuleInterface));
}

} // namespace matlens
