#include "analyzer/driver/Analyze.h"

#include "analyzer/count/Profile.h"
#include "analyzer/count/Whole.h"
#include "analyzer/driver/Advice.h"
#include "analyzer/driver/Listing.h"
#include "analyzer/driver/Measure.h"
#include "analyzer/driver/Ship.h"
#include "analyzer/driver/StockFusion.h"
#include "analyzer/driver/Targets.h"
#include "lowering/schedule/Machine.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace matlens {
namespace {

/// The child ends soon, and freeing a file's debug information would take a
/// tenth of its time.
LLVMContext &lastingContext() {
  auto *Context = new LLVMContext;
  BuryPointer(Context);
  return *Context;
}

Expected<Inputs> readInputs(const MemoryBuffer &File, Request &Asked,
                            const Bundle &Compiled, LLVMContext &Context) {
  Asked.Input.Compiled = Compiled.lookup(part::Source);
  Expected<Input> Read = readForRequest(File, Asked, Context);
  if (!Read)
    return Read.takeError();
  return Compiled.empty() ? Inputs::prepare(std::move(*Read), Asked)
                          : Inputs::restore(std::move(*Read), Asked, Compiled);
}

/// No file of a project is expected to define these.
bool isOfRuntime(StringRef Symbol, const TargetLibraryInfoImpl &Library) {
  LibFunc Known;
  return Library.getLibFunc(Symbol, Known) || Symbol.starts_with("__") ||
         Symbol.starts_with("omp_") || Symbol.starts_with("_ZSt") ||
         Symbol.starts_with("_ZNS") || Symbol.starts_with("_ZNKS");
}

void addSymbols(const Module &M, std::string &Bytes) {
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  std::string Defines, Needs, Expects;
  for (const GlobalValue &V : M.global_values()) {
    auto *F = dyn_cast_or_null<Function>(V.getAliaseeObject());
    if (!F || F->isIntrinsic() || V.hasLocalLinkage())
      continue;
    (F->isDeclaration() ? Needs : Defines) += V.getName().str() + '\0';
    if (F->isDeclaration() && !V.use_empty() &&
        !isOfRuntime(V.getName(), Library))
      Expects += V.getName().str() + '\0';
  }
  addPart(Bytes, part::Defines, Defines);
  addPart(Bytes, part::Needs, Needs);
  addPart(Bytes, part::Expects, Expects);
}

using Pending = std::vector<std::pair<report::Function *, report::Lowering *>>;

/// \p Bitcode is what the target of these lowerings ships, and \p Part is where
/// the bundles of other files have theirs.
void addWholes(Expected<std::string> Bitcode, StringRef Part, const Input &In,
               Calls &Counted, const Pending &Lowerings) {
  if (!Bitcode) {
    std::string Why = toString(Bitcode.takeError());
    for (report::Lowering *L : make_second_range(Lowerings))
      L->WhyNoWhole =
          L->Warnings.emplace_back("the whole is not counted, since " + Why);
    return;
  }
  std::unique_ptr<Module> Shipped =
      openBitcode(*Bitcode, In.Code->getName(), In.Code->getContext());
  CodeBase Code(*Shipped, Counted.finderFor(Part));
  for (auto [Owner, L] : Lowerings) {
    const Function *F = findDefinition(*Shipped, Owner->Symbol);
    if (!F)
      continue;
    std::vector<report::Outline> Outlines = countWhole(
        *Code.definitionOf(*F),
        {Code, Counted.scenarioOf(*In.Code->getFunction(Owner->Symbol))}, *L,
        describeMachine(*F, In.Machine->getTargetTransformInfo(*F), {})
            .Subgroup);
    for (report::Outline &O : Outlines)
      if (!Owner->outlineOf(O.Name, O.Where))
        Owner->Outlines.push_back(std::move(O));
  }
}

/// Kernels have theirs already.
void addWholes(const Input &In, Request Asked, const std::string &TargetName,
               const Bundle &Compiled, Calls &Counted,
               std::vector<report::Function> &Functions) {
  Pending Plain, Narrowed;
  StringSet<> Failed;
  for (report::Function &F : Functions)
    for (report::Lowering &L : F.Lowerings) {
      if (L.Target != TargetName)
        continue;
      if (L.isDeclined() && TargetName == StockTarget)
        Failed.insert(F.Symbol);
      else
        Plain.emplace_back(&F, &L);
      for (report::Lowering &Other : L.IfNarrowed)
        Narrowed.emplace_back(&F, &Other);
    }
  std::string Part = Asked.partFor(TargetName);
  auto Shipped = [&]() -> Expected<std::string> {
    if (Compiled.contains(part::failureOf(TargetName)))
      return createStringError(Compiled.lookup(part::failureOf(TargetName)));
    return Compiled.empty() ? ship(In, Asked, TargetName, Failed)
                            : Compiled.lookup(TargetName).str();
  };
  if (!Plain.empty())
    addWholes(Shipped(), Part, In, Counted, Plain);
  if (Narrowed.empty())
    return;
  Asked.Engine.Narrow = lookUp(NarrowNames, Narrowed[0].second->Narrow);
  addWholes(ship(In, Asked, TargetName), Part, In, Counted, Narrowed);
}

/// What a lowering has from the request and the input, and not from its code.
void complete(report::Function &F, Inputs &All, const Request &Asked,
              Calls &Counted) {
  const Function &Code =
      *All.of(F.Lowerings[0].Target).Code->getFunction(F.Symbol);
  const Scenario &Call = Counted.callOf(Code).Inputs;
  F.Calls = profiledCalls(Code);
  F.Members = Call.Names;
  erase_if(F.Members, [&](const std::string &Name) {
    return is_contained(F.Parameters, Name);
  });
  for (report::Lowering &L : F.Lowerings) {
    append_range(L.Warnings, All.of(L.Target).Warnings);
    L.Sizes = Asked.Settings;
    std::erase_if(L.Sizes, [&](const auto &Size) {
      return !is_contained(F.Parameters, Size.first) &&
             !is_contained(F.Members, Size.first);
    });
    L.Sizes.insert(Call.Profiled.begin(), Call.Profiled.end());
    L.IsAsBuilt = L.Target == Asked.BuiltTarget;
    for (report::Lowering &Narrowed : L.IfNarrowed)
      Narrowed.Sizes = L.Sizes;
    if (L.Target == StockTarget)
      explainStockFusion(L);
    if (Asked.Verify && L.isDeclined() && !L.Verified)
      L.Verified = {.Reason = L.whyDeclined()};
    if (L.Verified)
      L.Verified->Host = sys::getHostCPUName();
  }
}

/// Beside the engine's targets, `stock` is timed for what they are timed for.
bool isOnlyPlainStock(const report::Function &F) {
  return F.Lowerings.size() == 1 && F.Lowerings[0].Target == StockTarget &&
         F.Lowerings[0].Nodes.empty() && !F.Lowerings[0].isDeclined();
}

} // namespace

Expected<std::string> compileToBundle(const MemoryBuffer &File, Request Asked) {
  LLVMContext &Context = lastingContext();
  Expected<Inputs> All = readInputs(File, Asked, {}, Context);
  if (!All)
    return All.takeError();
  std::string Bytes;
  addSymbols(*All->source().Code, Bytes);
  addPart(Bytes, AsBuiltTarget, Asked.BuiltTarget);
  All->save(Bytes);
  for (const std::string &Name : All->targets(Asked)) {
    if (!isOptimized(Name))
      continue;
    if (Expected<std::string> Bitcode = ship(All->of(Name), Asked, Name))
      addPart(Bytes, Name, *Bitcode);
    else
      addPart(Bytes, part::failureOf(Name), toString(Bitcode.takeError()));
  }
  return Bytes;
}

Expected<report::Report> analyze(const MemoryBuffer &File, Request Asked,
                                 const Bundle &Compiled, Linker Link) {
  LLVMContext &Context = lastingContext();
  Expected<Inputs> All = readInputs(File, Asked, Compiled, Context);
  if (!All)
    return All.takeError();
  Calls Counted(All->source(), Asked, std::move(Link));
  report::Report Out{MATLENS_VERSION,
                     LLVM_VERSION_STRING,
                     {File.getBufferIdentifier().str()},
                     listFunctions(*All, Asked, Counted)};
  if (Asked.Bench && Asked.Bench->Tune)
    for (report::Function &F : Out.Functions)
      tune(All->of(nameOf(Target::Auto)), Asked, Counted, F);
  for (const std::string &Name : All->targets(Asked))
    if (Error Failed =
            addLowerings(All->of(Name), Asked, Name, Counted, Out.Functions))
      return Failed;
  if (!Asked.runsCode())
    absorbRegions(*All, Out.Functions);
  erase_if(Out.Functions, [&](const report::Function &F) {
    return F.Lowerings.empty() ||
           (Asked.Bench && Asked.Targets.size() > 1 && isOnlyPlainStock(F));
  });

  for (const std::string &Name : All->targets(Asked))
    if (isOptimized(Name) && !Asked.Verify)
      addWholes(All->of(Name), Asked, Name, Compiled, Counted, Out.Functions);
  for (report::Function &F : Out.Functions) {
    complete(F, *All, Asked, Counted);
    if (Asked.Estimate || Asked.Advise || Asked.Bench)
      addEstimates(*All, Asked, Counted, F);
  }
  if (Asked.Advise)
    if (Error Failed = addAdvice(*All, Asked, Out.Functions))
      return Failed;
  return Out;
}

} // namespace matlens
