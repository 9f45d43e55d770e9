#include "analyzer/driver/Targets.h"

#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Kernels.h"
#include "analyzer/driver/LowerModule.h"
#include "analyzer/driver/Stock.h"
#include "analyzer/driver/Verdicts.h"
#include "analyzer/input/Analyses.h"
#include "lowering/gpu/Kernel.h"
#include "lowering/schedule/Units.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr StringLiteral StockFailed = "LLVM's pass failed";

/// Lowers a module for one target and adds to its functions' reports.
class TargetRun {
public:
  TargetRun(const Input &In, const Request &Asked, const std::string &Name,
            std::vector<report::Function> &All)
      : In(In), Asked(Asked), Engine(Asked.engineFor(Name, In.Order)),
        Lowered(CloneModule(*In.Code)), Known(In.Machine.get()) {
    for (report::Function &F : All)
      if (defines(*Lowered, F.Symbol))
        Functions.push_back(&F);
  }

  Error withEngine() {
    DenseMap<const Function *, report::Function *> Selected;
    for (report::Function *F : Functions)
      Selected[&code(*F)] = F;
    std::vector<std::pair<report::Function *, report::Lowering>> Done;
    ModuleLowering How{nameOf(Engine.Goal), Engine,
                       Asked.Verify ? Consumer::Interpreter : Consumer::Report};
    How.Counts = [&](const Function &Code) {
      const report::Function *F = Selected.lookup(&Code);
      return F ? std::optional(valuesFor(*F, Asked)) : std::nullopt;
    };
    How.Take = [&](const Function &Code, report::Lowering L) {
      Done.emplace_back(Selected[&Code], std::move(L));
    };
    if (Error Failed = lowerModule(*Lowered, Known.ofFunctions(), How))
      return Failed;
    for (auto &[F, L] : Done) {
      if (Asked.Verify)
        L.Verified = verifyOnCpu(In, Asked, Engine, *Lowered, *F, L);
      F->Lowerings.push_back(std::move(L));
    }
    return Error::success();
  }

  Error withKernels() {
    std::optional<VulkanDevice> Device;
    if (Asked.Verify && Engine.Goal == Target::SpirvKhr)
      Device = expectedToOptional(queryVulkanDevice());
    for (report::Function *F : Functions) {
      std::unique_ptr<Module> Own = makeKernelModule(*Lowered, Engine.Goal);
      std::optional<LoweredKernel> K;
      if (Error Failed = lowerToKernel(code(*F), Known.ofFunctions(), Engine,
                                       valuesFor(*F, Asked), *Own)
                             .moveInto(K))
        return Failed;
      if (!K)
        continue;
      if (Asked.Verify)
        K->Counted.Verified =
            verifyAsKernel(In, Asked, Engine, *Own, *F, *K, Device);
      F->Lowerings.push_back(std::move(K->Counted));
    }
    return Error::success();
  }

  /// Each function has a child of its own, so one abort does not hide the rest.
  void withStock() {
    for (report::Function *F : Functions) {
      Expected<report::Lowering> L = isolateLowering(
          StockFailed,
          [&] {
            return runStockPassAndCount(code(*F), Known.ofFunctions(), Engine,
                                        valuesFor(*F, Asked));
          },
          Asked.StockLimits);
      if (!L)
        F->Lowerings.push_back(declined(*F, toString(L.takeError())));
      else if (!L->Nodes.empty())
        F->Lowerings.push_back(std::move(*L));
      else
        continue;
      if (Asked.Verify)
        F->Lowerings.back().Verified =
            verifyOnCpu(In, Asked, Engine, *Lowered, *F, F->Lowerings.back());
    }
  }

private:
  Function &code(const report::Function &F) {
    return *Lowered->getFunction(F.Symbol);
  }

  report::Lowering declined(const report::Function &F, std::string Why) {
    return {
        .Target = std::string(StockTarget),
        .Cpu = code(F).getFnAttribute("target-cpu").getValueAsString().str(),
        .Triple = Lowered->getTargetTriple().str(),
        .Layout = std::string(nameOf(Engine.Order)),
        .Is = report::Status::Declined,
        .Decisions = {
            {DecisionKind::Target, false, std::move(Why), {F.File, F.Line}}}};
  }

  const Input &In;
  const Request &Asked;
  Options Engine;
  std::unique_ptr<Module> Lowered;
  Analyses Known;
  std::vector<report::Function *> Functions;
};

Error runTarget(const Input &In, const Request &Asked, const std::string &Name,
                std::vector<report::Function> &Functions) {
  TargetRun Run(In, Asked, Name, Functions);
  if (Name == StockTarget) {
    Run.withStock();
    return Error::success();
  }
  return isSpirv(*lookUp(TargetNames, Name)) ? Run.withKernels()
                                             : Run.withEngine();
}

/// Lowers again with `--narrow` what the unit did not take whole, and keeps the
/// result where that made a difference.
Error tryNarrowing(const Input &In, Request Asked, Target Unit,
                   std::vector<report::Function> &Functions) {
  std::vector<report::Lowering *> Unfit;
  std::vector<report::Function> Again;
  for (report::Function &F : Functions)
    if (!F.Lowerings.empty() && F.Lowerings.back().Target == nameOf(Unit) &&
        F.Lowerings.back().Is != report::Status::Lowered) {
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

bool defines(const Module &M, StringRef Symbol) {
  const Function *F = M.getFunction(Symbol);
  return F && !F->isDeclaration();
}

Error addLowerings(const Input &In, const Request &Asked,
                   const std::string &TargetName,
                   std::vector<report::Function> &Functions) {
  if (Error Failed = runTarget(In, Asked, TargetName, Functions))
    return Failed;
  std::optional<Target> Goal = lookUp(TargetNames, TargetName);
  if (Asked.TryNarrow && !Asked.Engine.Narrow && Goal && hasUnit(*Goal))
    return tryNarrowing(In, Asked, *Goal, Functions);
  return Error::success();
}

} // namespace matlens
