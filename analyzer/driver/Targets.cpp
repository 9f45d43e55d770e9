#include "analyzer/driver/Targets.h"

#include "analyzer/count/Count.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Kernels.h"
#include "analyzer/driver/RegionMarks.h"
#include "analyzer/driver/Stock.h"
#include "analyzer/input/Cpu.h"
#include "analyzer/input/Pipeline.h"
#include "analyzer/plugin/Finish.h"
#include "analyzer/run/Device.h"
#include "lowering/OptOut.h"
#include "lowering/kernel/Kernel.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr StringLiteral StockFailed = "LLVM's pass failed";

SetVector<Function *> withCallees(Function &F) {
  SetVector<Function *> All;
  All.insert(&F);
  for (unsigned Next = 0; Next < All.size(); ++Next)
    for (Instruction &I : instructions(*All[Next]))
      for (Value *Operand : I.operands())
        if (auto *Callee = dyn_cast<Function>(Operand);
            Callee && !Callee->isDeclaration())
          All.insert(Callee);
  return All;
}

/// Lowers a module for one target and adds to its functions' reports.
class TargetRun {
public:
  TargetRun(const Input &In, const Request &Asked, const std::string &Name)
      : In(In), Asked(Asked), Engine(Asked.engineFor(Name, In.Order)),
        Lowered(CloneModule(*In.Code)), Passes(In.Machine.get()) {
    if (Engine.Goal == Target::Amx)
      retargetForAmx(*Lowered);
  }

  Error withEngine(std::vector<report::Function> &Functions) {
    std::vector<std::pair<report::Function *, report::Lowering>> Done;
    for (report::Function &F : Functions) {
      Expected<report::Lowering> L = lowerAndCount(code(F), Passes.analyses(),
                                                   Engine, valuesFor(F, Asked));
      if (!L)
        return L.takeError();
      if (!L->Status.empty())
        Done.emplace_back(&F, std::move(*L));
    }
    if (Asked.Verify)
      if (Error Failed = finishModule(Functions))
        return Failed;
    for (auto &[F, L] : Done) {
      if (Asked.Verify)
        L.Verified = L.Status == "declined" ? notRun(L) : verifyTagged(*F, L);
      F->Lowerings.push_back(std::move(L));
    }
    return Error::success();
  }

  Error withKernels(std::vector<report::Function> &Functions) {
    std::optional<std::string> NoDevice;
    if (Asked.Verify && Engine.Goal == Target::SpirvKhr)
      if (Error Missing = useDevice(Engine))
        NoDevice = toString(std::move(Missing));
    for (report::Function &F : Functions) {
      std::unique_ptr<Module> Own = makeKernelModule(*Lowered, Engine.Goal);
      Expected<LoweredKernel> K = lowerToKernel(
          code(F), Passes.analyses(), Engine, valuesFor(F, Asked), *Own);
      if (!K)
        return K.takeError();
      report::Lowering &L = K->Counted;
      if (L.Status.empty())
        continue;
      if (Asked.Verify && !K->How)
        L.Verified = notRun(L);
      else if (Asked.Verify && NoDevice)
        L.Verified = {.Reason = *NoDevice};
      else if (Asked.Verify)
        L.Verified = verifyAsKernel(F, L, *Own, *K->How);
      F.Lowerings.push_back(std::move(L));
    }
    return Error::success();
  }

  /// Each function has a child of its own, so one abort does not hide the rest.
  void withStock(std::vector<report::Function> &Functions) {
    for (report::Function &F : Functions) {
      Expected<report::Lowering> L = inChild(F, Asked.StockLimits, [&] {
        return runStockPassAndCount(code(F), Passes.analyses(), Engine,
                                    valuesFor(F, Asked));
      });
      if (!L)
        F.Lowerings.push_back(declined(F, toString(L.takeError())));
      else if (!L->Nodes.empty())
        F.Lowerings.push_back(std::move(*L));
      else
        continue;
      if (Asked.Verify)
        F.Lowerings.back().Verified = verifyStock(F);
    }
  }

private:
  Function &code(const report::Function &F) {
    return *Lowered->getFunction(F.Symbol);
  }

  /// A selected function may call the others.
  Error finishModule(ArrayRef<report::Function> Selected) {
    SmallPtrSet<Function *, 8> Finished;
    for (const report::Function &F : Selected)
      Finished.insert(&code(F));
    for (Function &F : *Lowered) {
      if (F.isDeclaration())
        continue;
      if (!Finished.contains(&F))
        if (Error Failed = lower(F, Passes.analyses(), Engine))
          return Failed;
      if (hasOptedOutMatrixCode(F))
        runLlvmPass(F, Passes.analyses(), Engine.Order);
    }
    Shipped = CloneModule(*Lowered);
    for (Function &F : *Shipped)
      if (!F.isDeclaration())
        finishLowering(F, Passes.analyses(), Engine.Order);
    return Error::success();
  }

  static report::Verification notRun(const report::Lowering &L) {
    return {.Reason = L.isDeclined() ? L.whyDeclined()
                                     : "the function is a kernel already, so "
                                       "there is no lowering to compare"};
  }

  VerifyOptions optionsFor(const report::Function &F,
                           const report::Lowering &L) const {
    VerifyOptions Opts = *Asked.Verify;

    Opts.MatrixUnit = hasUnit(Engine.Goal) || L.MatrixOps != 0;
    if (Opts.MatrixUnit)
      Opts.Narrow = Engine.Narrow;
    Opts.Order = Engine.Order;
    Opts.Contract = Engine.Contract;
    Opts.Reassoc = Engine.Reassoc;
    Opts.Parameters = valuesFor(F, Asked);
    Opts.ParameterNames = F.Parameters;
    return Opts;
  }

  report::Verification verifyLowered(const report::Function &F,
                                     const report::Lowering &L) const {
    return verify(*In.Code, *Lowered, F.Symbol, optionsFor(F, L),
                  Shipped.get());
  }

  report::Verification verifyTagged(const report::Function &F,
                                    const report::Lowering &L) {
    markRegions(code(F), L, Fallbacks::AreNoPart);
    return verifyLowered(F, L);
  }

  report::Verification verifyAsKernel(const report::Function &F,
                                      const report::Lowering &L, Module &Kernel,
                                      const Launch &How) const {
    Expected<std::string> Binary =
        isolate("LLVM's SPIR-V back end failed", [&] {
          alignVectorAccesses(Kernel);
          return writeSpirv(Kernel, Engine.Goal, CodeKind::Spirv);
        });
    if (!Binary)
      return {.Reason = toString(Binary.takeError())};
    markRegions(*Kernel.getFunction(How.Entry), L, Fallbacks::AreNoPart);
    return verifyKernel(*In.Code, F.Symbol, {Engine.Goal, &Kernel, *Binary},
                        How, optionsFor(F, L));
  }

  report::Verification verifyStock(const report::Function &F) {
    const report::Lowering &Counted = F.Lowerings.back();
    if (Counted.Status == "declined")
      return notRun(Counted);
    // The verifier has a time limit of its own, on top of the pass's.
    ChildLimits Limits{Asked.StockLimits.Time + Asked.Verify->TimeLimit};
    if (Asked.Verify->TimeLimit.count() == 0)
      Limits = {};
    Expected<report::Lowering> L =
        inChild(F, Limits, [&]() -> Expected<report::Lowering> {
          markMatrixBlocks(code(F));
          for (Function *Needed : withCallees(code(F)))
            if (Error Failed = runStockPass(*Needed, Passes.analyses(), Engine))
              return Failed;
          return report::Lowering{.Verified = verifyLowered(F, Counted)};
        });
    return L ? *L->Verified
             : report::Verification{.Reason = toString(L.takeError())};
  }

  static Expected<report::Lowering>
  inChild(const report::Function &F, ChildLimits Limits,
          function_ref<Expected<report::Lowering>()> Work) {
    Expected<report::Report> Carrier = isolateReport(
        StockFailed,
        [&]() -> Expected<report::Report> {
          Expected<report::Lowering> L = Work();
          if (!L)
            return L.takeError();
          return report::Report{
              .Functions = {{.Name = F.Name, .Lowerings = {*L}}}};
        },
        Limits);
    if (!Carrier)
      return Carrier.takeError();
    return std::move(Carrier->Functions[0].Lowerings[0]);
  }

  report::Lowering declined(const report::Function &F, std::string Why) {
    return {.Target = std::string(StockTarget),
            .Cpu =
                code(F).getFnAttribute("target-cpu").getValueAsString().str(),
            .Triple = Lowered->getTargetTriple().str(),
            .Layout = std::string(nameOf(Engine.Order)),
            .Status = "declined",
            .Decisions = {{"target", false, std::move(Why), {F.File, F.Line}}}};
  }

  const Input &In;
  const Request &Asked;
  Options Engine;
  /// As the engine leaves it, and as it goes to the back end.
  std::unique_ptr<Module> Lowered, Shipped;
  Pipeline Passes;
};

Error runTarget(const Input &In, const Request &Asked, const std::string &Name,
                std::vector<report::Function> &Functions) {
  TargetRun Run(In, Asked, Name);
  if (Name == StockTarget) {
    Run.withStock(Functions);
    return Error::success();
  }
  return isSpirv(*lookUp(TargetNames, Name)) ? Run.withKernels(Functions)
                                             : Run.withEngine(Functions);
}

/// Lowers again with `--narrow` what the unit did not take whole, and keeps the
/// result where that made a difference.
Error tryNarrowing(const Input &In, Request Asked, Target Unit,
                   std::vector<report::Function> &Functions) {
  std::vector<report::Lowering *> Unfit;
  std::vector<report::Function> Again;
  for (report::Function &F : Functions)
    if (!F.Lowerings.empty() && F.Lowerings.back().Target == nameOf(Unit) &&
        F.Lowerings.back().Status != "lowered") {
      Unfit.push_back(&F.Lowerings.back());
      Again.push_back({.Symbol = F.Symbol, .Parameters = F.Parameters});
    }
  if (Again.empty())
    return Error::success();
  Asked.Engine.Narrow = usualNarrowing(Unit);
  Asked.Verify.reset();
  if (Error Failed = runTarget(In, Asked, std::string(nameOf(Unit)), Again))
    return Failed;
  for (auto [L, F] : zip(Unfit, Again))
    if (!F.Lowerings[0].Narrow.empty())
      L->IfNarrowed = std::move(F.Lowerings);
  return Error::success();
}

} // namespace

ParameterValues valuesFor(const report::Function &F, const Request &Asked) {
  ParameterValues Values;
  for (auto [Number, Name] : enumerate(F.Parameters))
    if (auto Given = Asked.Settings.find(Name); Given != Asked.Settings.end())
      Values[Number] = Given->second;
  return Values;
}

Error useDevice(Options &Opts) {
  Expected<VulkanDevice> Device = queryVulkanDevice();
  if (!Device)
    return Device.takeError();
  Opts.DeviceShapes = std::move(Device->Shapes);
  Opts.DeviceSubgroupSize = Device->SubgroupSize;
  return Error::success();
}

Error addLowerings(const Input &In, const Request &Asked,
                   std::vector<report::Function> &Functions) {
  for (const std::string &Name : Asked.Targets) {
    if (Error Failed = runTarget(In, Asked, Name, Functions))
      return Failed;
    std::optional<Target> Goal = lookUp(TargetNames, Name);
    if (Asked.TryNarrow && !Asked.Engine.Narrow && Goal && hasUnit(*Goal))
      if (Error Failed = tryNarrowing(In, Asked, *Goal, Functions))
        return Failed;
  }
  return Error::success();
}

} // namespace matlens
