#include "analyzer/driver/Compile.h"

#include "analyzer/count/Count.h"
#include "analyzer/count/Describe.h"
#include "analyzer/driver/Analyze.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Kernels.h"
#include "analyzer/driver/Stock.h"
#include "analyzer/input/Cpu.h"
#include "analyzer/input/Ir.h"
#include "analyzer/input/Pipeline.h"
#include "analyzer/plugin/Finish.h"
#include "lowering/graph/Place.h"
#include "lowering/graph/Shapes.h"
#include "lowering/kernel/Kernel.h"
#include "lowering/loops/Raise.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace matlens {
namespace {

void warn(const Function &F, const report::Decision &D, const Twine &Outcome) {
  errs() << D.Where.File << (D.Where.Line ? ":" + Twine(D.Where.Line) : "")
         << ": warning: " << shortName(F.getName()) << ' ' << Outcome << ": "
         << D.Reason << '\n';
}

/// Leaves the selected functions, and what they use.
Error keepSelected(Module &M, Pipeline &Passes, ArrayRef<std::string> Globs) {
  if (Globs.empty())
    return Error::success();
  auto IsWanted = [&](const GlobalValue &V) {
    return isa<Function>(V) && !V.isDeclaration() &&
           isSelected(V.getName(), Globs);
  };
  if (none_of(M, IsWanted))
    return errorAt({M.getName().str()}, "no function matches --function");
  for (Function &F : M)
    if (IsWanted(F) && F.isDiscardableIfUnused())
      F.setLinkage(F.hasLocalLinkage() ? GlobalValue::ExternalLinkage
                                       : GlobalValue::WeakODRLinkage);
  internalizeModule(M, [&](const GlobalValue &V) {
    return !isa<Function>(V) || IsWanted(V);
  });
  Passes.removeUnused(M);
  return Error::success();
}

Error lowerModule(Input &In, Pipeline &Passes, const Request &Asked) {
  Options Engine = Asked.engineFor(Asked.Targets[0], In.Order);
  if (Engine.Goal == Target::Amx)
    retargetForAmx(*In.Code);
  for (Function &F : *In.Code) {
    if (F.isDeclaration())
      continue;
    if (Asked.Targets[0] == StockTarget) {
      releaseNests(F);
      if (Error Failed = runStockPass(F, Passes.analyses(), Engine))
        return errorAt(placeOf(F), toString(std::move(Failed)));
      continue;
    }
    // Counting too gives the code the very tags that a report goes by.
    Expected<report::Lowering> L =
        lowerAndCount(F, Passes.analyses(), Engine, {});
    if (!L)
      return L.takeError();
    if (!L->Nodes.empty() && L->Status != "lowered" && L->Decisions[0].Node)
      warn(F, L->Decisions[0], "has a product that stays in vector registers");
    finishLowering(F, Passes.analyses(), Engine.Order);
  }
  removePlaceMarks(*In.Code);
  for (Function &F : make_early_inc_range(*In.Code))
    if (F.isIntrinsic() && F.use_empty())
      F.eraseFromParent();
  return Error::success();
}

/// Replaces the input's code by its kernels.
Error lowerToKernels(Input &In, Pipeline &Passes, const Request &Asked) {
  Options Engine = Asked.engineFor(Asked.Targets[0], In.Order);
  std::unique_ptr<Module> Kernels = makeKernelModule(*In.Code, Engine.Goal);
  for (Function *F : to_vector(make_pointer_range(*In.Code))) {
    if (F->isDeclaration() || !isSelected(F->getName(), Asked.Functions))
      continue;
    if (!F->hasName())
      F->setName("unnamed");
    Expected<LoweredKernel> K =
        lowerToKernel(*F, Passes.analyses(), Engine, {}, *Kernels);
    if (!K)
      return K.takeError();
    if (K->Counted.isDeclined())
      warn(*F, K->Counted.Decisions[0], "is left out");
  }
  if (Kernels->empty())
    return errorAt({In.Code->getName().str()},
                   "no function becomes a kernel of target " +
                       Asked.Targets[0]);
  alignVectorAccesses(*Kernels);
  Passes.analyses().clear();
  In.Code = std::move(Kernels);
  return Error::success();
}

Expected<std::string> compileCode(const MemoryBuffer &File,
                                  const Request &Asked, CodeKind Kind) {
  LLVMContext Context;
  Expected<Input> In = loadInput(File, Asked.Input, Context);
  if (!In)
    return In.takeError();
  Target Goal = Asked.engineFor(Asked.Targets[0], In->Order).Goal;
  bool IsDeviceCode = In->Code->getTargetTriple().isSPIRV();
  Place Where{In->Code->getName().str()};
  if (Kind == CodeKind::Spirv && !isSpirv(Goal) && !IsDeviceCode)
    return errorAt(Where, "--emit spv needs --target spirv or spirv-khr");

  Pipeline Passes(In->Machine.get());
  if (Error Failed = keepSelected(*In->Code, Passes, Asked.Functions))
    return Failed;
  bool MakesKernels =
      isSpirv(Goal) && (!IsDeviceCode || any_of(*In->Code, hasMatrixCode));
  if (Error Failed =
          (MakesKernels ? lowerToKernels : lowerModule)(*In, Passes, Asked))
    return Failed;
  if (verifyModule(*In->Code, &errs()))
    return errorAt(Where, "internal error: the lowered IR is invalid");

  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  if (Kind == CodeKind::Ir) {
    In->Code->print(OS, nullptr);
  } else if (Kind == CodeKind::Bitcode) {
    WriteBitcodeToFile(*In->Code, OS);
  } else if (MakesKernels || IsDeviceCode) {
    return writeSpirv(*In->Code, MakesKernels ? Goal : Target::Spirv, Kind);
  } else {
    if (In->BorrowedDebugInfo)
      StripDebugInfo(*In->Code);
    if (Error Failed = Passes.compile(*In->Code,
                                      Kind == CodeKind::Object
                                          ? CodeGenFileType::ObjectFile
                                          : CodeGenFileType::AssemblyFile,
                                      OS))
      return Failed;
  }
  return std::string(Bytes);
}

} // namespace

Expected<std::string> compile(const std::string &Path, const Request &Asked,
                              CodeKind Kind) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  std::string Name = (*File)->getBufferIdentifier().str();
  if (isSavedReport(**File))
    return errorAt({Name}, "a saved report has no code to lower");
  bool IsStock = Asked.Targets[0] == StockTarget;
  return isolate(
      Name + (IsStock ? ": error: LLVM's pass failed"
                      : ": error: cannot lower it"),
      [&] { return compileCode(**File, Asked, Kind); },
      IsStock ? Asked.StockLimits : ChildLimits{});
}

} // namespace matlens
