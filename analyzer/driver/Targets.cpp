#include "analyzer/driver/Targets.h"

#include "analyzer/count/Count.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Kernels.h"
#include "analyzer/driver/LowerModule.h"
#include "analyzer/driver/Ship.h"
#include "analyzer/driver/Stock.h"
#include "analyzer/driver/Verdicts.h"
#include "analyzer/input/Analyses.h"
#include "lowering/gpu/Kernel.h"
#include "lowering/units/Units.h"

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
            Calls &Counted, std::vector<report::Function> &All)
      : In(In), Asked(Asked), Engine(Asked.engineFor(Name, In.Order)),
        Counted(Counted), Lowered(CloneModule(*In.Code)),
        Known(In.Machine.get()) {
    StringSet<> Skipped;
    if (Name == StockTarget && Asked.impliesStock())
      Skipped = findUsersOfMatrixTypes(*Lowered);
    for (report::Function &F : All)
      if (defines(*Lowered, F.Symbol) && !Skipped.contains(F.Symbol))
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
      return F ? std::optional(callOf(*F)) : std::nullopt;
    };
    How.Take = [&](const Function &Code, report::Lowering L) {
      if (!Asked.runsCode() || isAboutMatrixCode(L))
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
      // A kernel cannot start threads, so the region's owner is none.
      if (isOutlined(F->Symbol))
        continue;
      std::unique_ptr<Module> Own = makeKernelModule(*Lowered, Engine.Goal);
      Expected<LoweredKernel> K = lowerToKernel(code(*F), Known.ofFunctions(),
                                                Engine, callOf(*F), *Own);
      if (!K)
        return K.takeError();
      if (Asked.runsCode() && !K->HasMatrixCode)
        continue;
      if (Asked.Verify)
        K->Counted.Verified =
            verifyAsKernel(In, Asked, Engine, *Own, *F, *K, Device);
      F->Lowerings.push_back(std::move(K->Counted));
    }
    return Error::success();
  }

  void withStock() {
    erase_if(Functions, [&](report::Function *F) {
      std::optional<std::string> Why = whyTooLargeForStock(code(*F), Asked);
      if (Why)
        F->Lowerings.push_back(declined(*F, *Why, DecisionKind::Unroll));
      return Why.has_value();
    });
    for (auto [F, L] : zip(Functions, countWithStock(Functions))) {
      if (Asked.Verify && L.Nodes.empty() && !L.isDeclined())
        continue;
      if (Asked.Verify)
        L.Verified = verifyOnCpu(In, Asked, Engine, *Lowered, *F, L);
      F->Lowerings.push_back(std::move(L));
    }
  }

private:
  Function &code(const report::Function &F) {
    return *Lowered->getFunction(F.Symbol);
  }

  CountedCall callOf(const report::Function &F) {
    return Counted.callOf(*In.Code->getFunction(F.Symbol));
  }

  /// One child takes them all. Only if it fails does each get its own, so that
  /// one abort does not hide the rest.
  std::vector<report::Lowering>
  countWithStock(ArrayRef<report::Function *> Some) {
    if (Some.empty())
      return {};
    std::vector<CountedCall> Each;
    for (const report::Function *F : Some)
      Each.push_back(callOf(*F));
    auto CountAll = [&]() -> Expected<report::Report> {
      report::Report Carrier{.Functions = {{}}};
      for (auto [F, Call] : zip(Some, Each)) {
        Expected<report::Lowering> L =
            runStockPassAndCount(code(*F), Known.ofFunctions(), Engine, Call);
        Carrier.Functions[0].Lowerings.push_back(
            L ? std::move(*L) : declined(*F, toString(L.takeError())));
      }
      return Carrier;
    };
    Expected<report::Report> All =
        isolateReport(StockFailed, CountAll, Asked.StockLimits);
    if (All)
      return std::move(All->Functions[0].Lowerings);
    std::string Why = toString(All.takeError());
    if (Some.size() == 1)
      return {declined(*Some[0], Why)};
    std::vector<report::Lowering> Apart;
    for (report::Function *F : Some)
      append_range(Apart, countWithStock(F));
    return Apart;
  }

  report::Lowering declined(const report::Function &F, std::string Why,
                            DecisionKind Kind = DecisionKind::Target) {
    return {.Target = std::string(StockTarget),
            .Cpu =
                code(F).getFnAttribute("target-cpu").getValueAsString().str(),
            .Triple = Lowered->getTargetTriple().str(),
            .Layout = std::string(nameOf(Engine.Order)),
            .Is = report::Status::Declined,
            .Decisions = {{Kind, false, std::move(Why), {F.File, F.Line}}}};
  }

  const Input &In;
  const Request &Asked;
  Options Engine;
  Calls &Counted;
  std::unique_ptr<Module> Lowered;
  Analyses Known;
  std::vector<report::Function *> Functions;
};

Error runTarget(const Input &In, const Request &Asked, const std::string &Name,
                Calls &Counted, std::vector<report::Function> &Functions) {
  TargetRun Run(In, Asked, Name, Counted, Functions);
  if (Name == StockTarget) {
    Run.withStock();
    return Error::success();
  }
  return isOptimized(Name) ? Run.withEngine() : Run.withKernels();
}

/// Lowers again with `--narrow` what the unit did not take whole, and keeps the
/// result where that made a difference.
Error tryNarrowing(const Input &In, Request Asked, Target Unit, Calls &Counted,
                   std::vector<report::Function> &Functions) {
  std::vector<report::Lowering *> Unfit;
  std::vector<report::Function> Again;
  for (report::Function &F : Functions)
    if (!F.Lowerings.empty() && F.Lowerings.back().Target == nameOf(Unit) &&
        F.Lowerings.back().Is != report::Status::Lowered &&
        !isOutlined(F.Symbol)) {
      Unfit.push_back(&F.Lowerings.back());
      Again.push_back({.Symbol = F.Symbol, .Parameters = F.Parameters});
    }
  if (Again.empty())
    return Error::success();
  Asked.Engine.Narrow = unitOf(Unit).UsualNarrowing;
  Asked.Verify.reset();
  if (Error Failed =
          runTarget(In, Asked, std::string(nameOf(Unit)), Counted, Again))
    return Failed;
  for (auto [L, F] : zip(Unfit, Again))
    if (!F.Lowerings.empty() && !F.Lowerings[0].Narrow.empty())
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
                   const std::string &TargetName, Calls &Counted,
                   std::vector<report::Function> &Functions) {
  if (Error Failed = runTarget(In, Asked, TargetName, Counted, Functions))
    return Failed;
  std::optional<Target> Goal = lookUp(TargetNames, TargetName);
  if (Asked.TryNarrow && !Asked.Engine.Narrow && Goal && hasUnit(*Goal))
    return tryNarrowing(In, Asked, *Goal, Counted, Functions);
  return Error::success();
}

} // namespace matlens
