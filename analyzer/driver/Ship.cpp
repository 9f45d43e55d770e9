#include "analyzer/driver/Ship.h"

#include "analyzer/count/Instructions.h"
#include "analyzer/count/MergedLoops.h"
#include "analyzer/driver/Bundle.h"
#include "analyzer/driver/LowerModule.h"
#include "analyzer/driver/Stock.h"
#include "analyzer/input/Analyses.h"
#include "analyzer/support/Isolate.h"
#include "analyzer/support/Strings.h"
#include "lowering/graph/Operations.h"
#include "lowering/raise/intrinsics/Shapes.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace matlens {

bool isOptimized(std::string_view TargetName) {
  return !isSpirv(lookUp(TargetNames, TargetName).value_or(Target::Vector));
}

StringSet<> findUsersOfMatrixTypes(const Module &M) {
  StringSet<> Found;
  SmallVector<const Function *> Pending;
  for (const Function &F : M)
    if (hasMatrixCode(F))
      Pending.push_back(&F);
  while (!Pending.empty())
    if (const Function *F = Pending.pop_back_val();
        Found.insert(F->getName()).second)
      for (const User *U : F->users())
        if (auto *Call = dyn_cast<CallBase>(U))
          Pending.push_back(Call->getFunction());
  return Found;
}

std::optional<std::string> whyTooLargeForStock(const Function &F,
                                               const Request &Asked) {
  uint64_t Size = 0;
  for (const Instruction &I : instructions(F))
    if (Asked.StockSizeLimit && isMatrixIntrinsic(I))
      Size += elementsOfWork(I) / 2 + elementCount(I.getType());
  if (Size <= Asked.StockSizeLimit)
    return std::nullopt;
  return "LLVM's pass would take long to unroll its " + withSeparators(Size) +
         " matrix operations";
}

/// Changes the module, so it belongs in a child.
static Expected<std::string> shipInPlace(const Input &In, const Request &Asked,
                                         const std::string &TargetName,
                                         const StringSet<> &Without) {
  Module &M = *In.Code;
  SmallVector<GlobalValue *> Unused;
  for (Function &F : M)
    if (Without.contains(F.getName())) {
      F.deleteBody();
      F.setComdat(nullptr);
    } else if (!F.isDeclaration() && F.use_empty()) {
      Unused.push_back(&F);
    }
  appendToCompilerUsed(M, Unused);
  if (Analyses Known(In.Machine.get());
      Error Failed = lowerModule(
          M, Known.ofFunctions(),
          {TargetName, Asked.engineFor(TargetName, In.Order), Consumer::Whole}))
    return Failed;
  // LLVM has no pipeline for code that is a kernel already.
  if (!M.getTargetTriple().isSPIROrSPIRV())
    if (Error Failed = In.Compiler.optimize(M, /*WillRun=*/false))
      return Failed;
  for_each(M, separateMergedLoops);
  return bitcodeOf(M);
}

Expected<std::string> ship(const Input &In, const Request &Asked,
                           const std::string &TargetName, StringSet<> Without) {
  bool IsStock = TargetName == StockTarget;
  if (IsStock && Asked.impliesStock())
    Without = findUsersOfMatrixTypes(*In.Code);
  SmallVector<Function *> AtRisk;
  for (Function &F : *In.Code)
    if (IsStock && whyTooLargeForStock(F, Asked))
      Without.insert(F.getName());
    else if (IsStock && hasMatrixCode(F) && !Without.contains(F.getName()))
      AtRisk.push_back(&F);
  ChildLimits Limits = AtRisk.empty() ? ChildLimits() : Asked.StockLimits;
  auto Try = [&] {
    return isolate(
        "the optimizer failed",
        [&] { return shipInPlace(In, Asked, TargetName, Without); }, Limits);
  };
  Expected<std::string> Bitcode = Try();
  if (Bitcode || AtRisk.size() < 2)
    return Bitcode;

  size_t Before = Without.size();
  for (Function *F : AtRisk) {
    auto Probe = [&]() -> Expected<std::string> {
      Analyses Known(In.Machine.get());
      if (Error Failed = runStockPass(*F, Known.ofFunctions(),
                                      Asked.engineFor(TargetName, In.Order)))
        return Failed;
      return "";
    };
    if (errorToBool(isolate("", Probe, Limits).takeError()))
      Without.insert(F->getName());
  }
  if (Without.size() == Before)
    return Bitcode;
  consumeError(Bitcode.takeError());
  return Try();
}

} // namespace matlens
