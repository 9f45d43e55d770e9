#include "analyzer/driver/Targets.h"

#include "analyzer/count/Count.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Stock.h"
#include "analyzer/input/Pipeline.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens {
namespace {

constexpr StringLiteral StockFailed = "LLVM's pass failed";

ParameterValues valuesFor(const report::Function &F, const Request &Asked) {
  ParameterValues Values;
  for (auto [Number, Name] : enumerate(F.Parameters))
    if (auto Given = Asked.Settings.find(Name); Given != Asked.Settings.end())
      Values[Number] = Given->second;
  return Values;
}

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
        Lowered(CloneModule(*In.Code)), Passes(In.Machine.get()) {}

  Error withEngine(std::vector<report::Function> &Functions) {
    std::vector<std::pair<report::Function *, report::Lowering>> Done;
    for (report::Function &F : Functions) {
      Expected<report::Lowering> L = lowerAndCount(code(F), Passes.analyses(),
                                                   Engine, valuesFor(F, Asked));
      if (!L)
        return L.takeError();
      if (!L->Nodes.empty())
        Done.emplace_back(&F, std::move(*L));
    }
    if (Asked.Verify)
      if (Error Failed = lowerUnselected(Functions))
        return Failed;
    for (auto &[F, L] : Done) {
      if (Asked.Verify)
        L.Verified = verifyLowered(*F);
      F->Lowerings.push_back(std::move(L));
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
  Error lowerUnselected(ArrayRef<report::Function> Selected) {
    SmallPtrSet<Function *, 8> Finished;
    for (const report::Function &F : Selected)
      Finished.insert(&code(F));
    for (Function &F : *Lowered)
      if (!F.isDeclaration() && !Finished.contains(&F))
        if (Error Failed = lower(F, Passes.analyses(), Engine))
          return Failed;
    return Error::success();
  }

  report::Verification verifyLowered(const report::Function &F) const {
    VerifyOptions Opts = *Asked.Verify;
    Opts.Order = Engine.Order;
    Opts.Contract = Engine.Contract;
    Opts.Reassoc = Engine.Reassoc;
    Opts.Parameters = valuesFor(F, Asked);
    Opts.ParameterNames = F.Parameters;
    return verify(*In.Code, *Lowered, F.Symbol, Opts);
  }

  report::Verification verifyStock(const report::Function &F) {
    const report::Lowering &Counted = F.Lowerings.back();
    if (Counted.Status == "declined")
      return {.Reason = Counted.Decisions[0].Reason};
    // The verifier has a time limit of its own, on top of the pass's.
    ChildLimits Limits{Asked.StockLimits.Time + Asked.Verify->TimeLimit};
    if (Asked.Verify->TimeLimit.count() == 0)
      Limits = {};
    Expected<report::Lowering> L =
        inChild(F, Limits, [&]() -> Expected<report::Lowering> {
          for (Function *Needed : withCallees(code(F)))
            if (Error Failed = runStockPass(*Needed, Passes.analyses(), Engine))
              return Failed;
          return report::Lowering{.Verified = verifyLowered(F)};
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
  std::unique_ptr<Module> Lowered;
  Pipeline Passes;
};

} // namespace

Error addLowerings(const Input &In, const Request &Asked,
                   std::vector<report::Function> &Functions) {
  for (const std::string &Name : Asked.Targets) {
    TargetRun Run(In, Asked, Name);
    if (Name == StockTarget)
      Run.withStock(Functions);
    else if (Error Failed = Run.withEngine(Functions))
      return Failed;
  }
  return Error::success();
}

} // namespace matlens
