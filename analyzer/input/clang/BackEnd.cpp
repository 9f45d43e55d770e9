#include "analyzer/input/clang/BackEnd.h"

#include "analyzer/pass/LlvmPass.h"
#include "lowering/Placement.h"
#include "lowering/support/Place.h"

#include "clang/CodeGen/BackendUtil.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens {
namespace {

struct CallEngine : PassInfoMixin<CallEngine> {
  std::function<void(Module &, ModuleAnalysisManager &)> Work;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) const {
    Work(M, MAM);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

/// Which part of the pipeline runs, and what happens at the engine's point.
struct Route {
  /// Nothing skips the passes before the point.
  std::optional<Plugin> With;
  BackEnd::Engine AtPoint;
  bool GoesOn = true;
  clang::BackendAction Action = clang::Backend_EmitNothing;
  BackEnd::Engine AtEnd;
  /// No pass runs after the one of this name.
  StringRef LastPass;
  bool *HasKeptNests = nullptr;
};

/// Keeps LLVM's errors, for which it would end the process. Its warnings are
/// the business of the user's build.
struct ErrorLog : DiagnosticHandler {
  raw_string_ostream Errors;

  explicit ErrorLog(std::string &Into) : Errors(Into) {}

  bool handleDiagnostics(const DiagnosticInfo &Said) override {
    if (Said.getSeverity() == DS_Error) {
      DiagnosticPrinterRawOStream Printer(Errors);
      Said.print(Printer);
    }
    return true;
  }
};

Expected<std::string> follow(const Route &Way, Module &M,
                             const clang::CompilerInvocation &Flags) {
  clang::CompilerInstance Clang(
      std::make_shared<clang::CompilerInvocation>(Flags));
  Clang.createVirtualFileSystem();
  Clang.createDiagnostics();
  Clang.LoadRequestedPlugins();

  Error Failed = Error::success();
  bool IsPastPoint = false, HasEnded = false;
  CallEngine Engine{.Work = [&](Module &Own, ModuleAnalysisManager &MAM) {
    // Fat LTO runs the pipeline's second half twice.
    if (std::exchange(IsPastPoint, true))
      return;
    // The last pass before the point computes this for those after it.
    MAM.getResult<GlobalsAA>(Own);
    if (Way.AtPoint)
      Failed = joinErrors(std::move(Failed), Way.AtPoint(Own, MAM));
    if (Failed || !Way.GoesOn)
      for (Function &F : Own)
        F.deleteBody();
  }};
  clang::CodeGenOptions &Code = Clang.getCodeGenOpts();
  Code.DisableLLVMPasses = false;
  Code.PassBuilderCallbacks.emplace_back([&](PassBuilder &Builder) {
    if (Way.With && Way.With != Plugin::Absent)
      prepareForEngine(
          Builder, [&] { return Way.With == Plugin::LoadedWithLoops; },
          Way.HasKeptNests);
    placeEngine(Builder, [&](ModulePassManager &Passes) {
      Passes.addPass(CallEngine(Engine));
    });
    if (Way.AtEnd)
      Builder.registerOptimizerLastEPCallback([&](ModulePassManager &Passes,
                                                  auto...) {
        Passes.addPass(
            CallEngine{.Work = [&](Module &Own, ModuleAnalysisManager &MAM) {
              Failed = joinErrors(std::move(Failed), Way.AtEnd(Own, MAM));
            }});
      });
    Builder.getPassInstrumentationCallbacks()
        ->registerShouldRunOptionalPassCallback(
            [&](StringRef Pass, const Any &) {
              if (std::exchange(HasEnded, HasEnded || Pass == Way.LastPass))
                return false;
              return IsPastPoint ? Way.GoesOn : Way.With.has_value();
            });
  });

  std::string Complaints;
  SmallString<0> Bytes;
  M.getContext().setDiagnosticHandler(std::make_unique<ErrorLog>(Complaints));
  clang::emitBackendOutput(Clang, Code, M.getDataLayoutStr(), &M, Way.Action,
                           Clang.getVirtualFileSystemPtr(),
                           std::make_unique<raw_svector_ostream>(Bytes));
  M.getContext().setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  if (Failed)
    return Failed;
  if (!Complaints.empty() || Clang.getDiagnostics().hasErrorOccurred() ||
      !IsPastPoint)
    return errorAt({M.getModuleIdentifier()},
                   "clang could not compile it" +
                       (Complaints.empty() ? "" : ": " + Complaints));
  return std::string(Bytes);
}

void setOption(StringRef Name, StringRef Value) {
  cl::getRegisteredOptions()[Name]->addOccurrence(0, Name, Value);
}

} // namespace

Expected<BackEnd> BackEnd::start(const Invocation &Meaning) {
  // A plugin may bring options of its own.
  clang::CompilerInstance Clang(Meaning.Whole);
  Clang.createVirtualFileSystem();
  Clang.createDiagnostics();
  Clang.LoadRequestedPlugins();
  setLayoutOfLlvm(Layout::ColumnMajor);
  SmallVector<const char *> Arguments{"-mllvm"};
  for (const std::string &Word : Meaning.Whole->getFrontendOpts().LLVMArgs)
    Arguments.push_back(Word.c_str());
  std::string Complaint;
  raw_string_ostream OS(Complaint);
  if (!cl::ParseCommandLineOptions(Arguments.size(), Arguments.data(), "", &OS))
    return createStringError(StringRef(Complaint).rtrim());
  BackEnd Started;
  Started.Flags = Meaning.Whole;
  return Started;
}

void BackEnd::shareSettings(TargetMachine &Machine, bool IsSource) {
  Machine.setOptLevel(
      *CodeGenOpt::getLevel(Flags->getCodeGenOpts().OptimizationLevel));
  if (IsSource)
    return;
  clang::TargetOptions &Target = Flags->getTargetOpts();
  Target.CPU = Machine.getTargetCPU();
  Target.Features = {Machine.getTargetFeatureString().str()};
  Target.ABI = Machine.Options.MCOptions.ABIName;
}

void BackEnd::scheduleMatrixPass(bool Scheduled) {
  setOption("enable-matrix", Scheduled ? "true" : "false");
}

bool BackEnd::namesLayout() const {
  return any_of(Flags->getFrontendOpts().LLVMArgs, [](StringRef Word) {
    return Word.ltrim('-').starts_with("matrix-default-layout");
  });
}

Expected<std::unique_ptr<Module>> BackEnd::simplify(std::unique_ptr<Module> M,
                                                    Plugin With,
                                                    bool &IsSteered) const {
  // A function may opt out with an annotation.
  IsSteered = M->getNamedGlobal("llvm.global.annotations");
  clang::CompilerInvocation Own = *Flags;
  Own.getCodeGenOpts().CoverageNotesFile.clear();
  Own.getCodeGenOpts().VerifyModule = false;
  std::unique_ptr<Module> AtPoint;
  auto Copy = [&](Module &Simplified, ModuleAnalysisManager &) {
    AtPoint = CloneModule(Simplified);
    return Error::success();
  };
  if (Error Failed = follow({.With = With,
                             .AtPoint = Copy,
                             .GoesOn = false,
                             .HasKeptNests = &IsSteered},
                            *M, Own)
                         .takeError())
    return Failed;
  return AtPoint;
}

Expected<bool> BackEnd::applyProfile(Module &M) const {
  if (!Flags->getCodeGenOpts().hasProfileIRUse())
    return true;
  if (Error Failed =
          follow({.With = Plugin::Absent, .LastPass = "PGOInstrumentationUse"},
                 M, *Flags)
              .takeError())
    return Failed;
  return false;
}

Error BackEnd::optimize(Module &M, bool WillRun) const {
  clang::CompilerInvocation Own = *Flags;
  Own.getLangOpts().Sanitize.clear();
  clang::CodeGenOptions &Code = Own.getCodeGenOpts();
  Code.SanitizeCoverageType = 0;
  if (WillRun)
    Code.setVecLib(driver::VectorLibrary::NoLibrary);
  Code.setProfileInstr(driver::ProfileInstrKind::ProfileNone);
  Code.CoverageNotesFile.clear();
  Code.CoverageDataFile.clear();
  Code.VerifyModule &= WillRun;
  // The passes that LTO leaves to the linker are wanted now.
  Code.PrepareForLTO = Code.PrepareForThinLTO = Code.FatLTO = false;
  return follow({}, M, Own).takeError();
}

Expected<std::string> BackEnd::compile(Module &M, std::optional<Plugin> With,
                                       Engine Lower, MachineCodeKind Kind,
                                       Engine AtEnd) const {
  bool IsText = Kind == MachineCodeKind::Assembly;
  const clang::CodeGenOptions &Code = Flags->getCodeGenOpts();
  clang::BackendAction Action =
      IsText ? clang::Backend_EmitAssembly : clang::Backend_EmitObj;
  if (Code.PrepareForLTO && !Code.FatLTO)
    Action = IsText ? clang::Backend_EmitLL : clang::Backend_EmitBC;
  return follow(
      {.With = With, .AtPoint = Lower, .Action = Action, .AtEnd = AtEnd}, M,
      *Flags);
}

} // namespace matlens
