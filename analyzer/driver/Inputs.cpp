#include "analyzer/driver/Inputs.h"

#include "analyzer/count/Outline.h"
#include "analyzer/count/Profile.h"
#include "analyzer/driver/Calls.h"
#include "analyzer/pass/PassOptions.h"
#include "lowering/raise/intrinsics/Shapes.h"
#include "lowering/support/Place.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace matlens {
namespace {

Error adoptPluginOptions(Input &In, Request &Asked) {
  // The parser only ever turns a switch on.
  const Options Given = Asked.Engine;
  Options &Both = Asked.Engine;
  Both.Order = In.Order;
  Both.RaiseLoops = defaultsOf(InPlugin).RaiseLoops;
  if (Error Invalid = parsePassOptions(In.PluginOptions, Both))
    return Invalid;
  In.Order = Asked.Input.Order.value_or(Both.Order);
  if (!Asked.Input.VectorBits)
    Asked.Input.VectorBits = Both.VectorBits;
  if (!Given.Tiles.empty())
    Both.Tiles = Given.Tiles;
  if (!Asked.TuningFile.empty())
    Both.Tuned = Given.Tuned;
  if (is_contained(Asked.Targets, AsBuiltTarget)) {
    Asked.BuiltTarget = In.LoadsPlugin ? nameOf(Both.Goal) : StockTarget;
    erase(Asked.Targets, Asked.BuiltTarget);
    replace(Asked.Targets, std::string(AsBuiltTarget), Asked.BuiltTarget);
  }
  bool FollowsPlugin = !Asked.BuiltTarget.empty() && In.LoadsPlugin;
  Both.RaiseLoops = Given.RaiseLoops && (Both.RaiseLoops || !FollowsPlugin);
  if (Given.Limit)
    Both.Limit = Given.Limit;
  if (Given.Narrow)
    Both.Narrow = Given.Narrow;
  return Error::success();
}

/// Compiles the source once more, since the flags that use a profile would
/// change the code.
Error addProfile(const MemoryBuffer &File, InputOptions Opts, Module &Into) {
  append_values(Opts.ClangFlags, "-fno-profile-instr-generate",
                "-fno-profile-generate", "-fno-coverage-mapping", "-w",
                "-fprofile-instr-use=" + Opts.ProfileFile);
  LLVMContext Context;
  Expected<Input> Weighted = readInput(File, Opts, Context);
  if (!Weighted)
    return Weighted.takeError();
  Expected<bool> IsFromFrontEnd =
      Weighted->Compiler.applyProfile(*Weighted->Code);
  if (IsFromFrontEnd)
    recordProfile(*Weighted->Code, *IsFromFrontEnd, Into);
  return IsFromFrontEnd.takeError();
}

Error bringToEngine(Input &In, Plugin With) {
  if (Error Failed = simplify(In, With))
    return Failed;
  for (Function &F : *In.Code)
    if (!F.hasName())
      F.setName("unnamed");
  return Error::success();
}

const std::string *firstEngineTarget(const Request &Asked) {
  auto Found = find_if(Asked.Targets, [](const std::string &Name) {
    return Name != StockTarget;
  });
  return Found == Asked.Targets.end() ? nullptr : &*Found;
}

} // namespace

Expected<Input> readForRequest(const MemoryBuffer &File, Request &Asked,
                               LLVMContext &Context) {
  Expected<Input> In = readInput(File, Asked.Input, Context);
  if (!In)
    return In;
  if (Error Invalid = adoptPluginOptions(*In, Asked))
    return errorAt({In->Code->getName().str()}, toString(std::move(Invalid)));
  if (In->IsSource && !Asked.Input.ProfileFile.empty() &&
      Asked.Input.Compiled.empty())
    if (Error Failed = addProfile(File, Asked.Input, *In->Code))
      return Failed;
  return In;
}

Expected<Inputs> Inputs::prepare(Input Read, const Request &Asked) {
  if (!Asked.runsCode())
    recordOutlines(*Read.Code, userCodeOf(Read, Asked));
  Inputs All;
  const std::string *ForEngine = firstEngineTarget(Asked);
  if (!ForEngine) {
    All.ForStock = std::move(Read);
  } else {
    if (is_contained(Asked.allTargets(), StockTarget))
      All.ForStock = withCode(Read, CloneModule(*Read.Code));
    All.ForEngine = std::move(Read);
    if (Error Failed =
            bringToEngine(All.ForEngine, Asked.pluginFor(*ForEngine)))
      return Failed;
    if (Asked.impliesStock() &&
        all_of(*All.ForEngine.Code, [](const Function &F) {
          return F.isDeclaration() || hasMatrixCode(F);
        }))
      All.ForStock = {};
    if (All.ForStock.Code && !All.ForEngine.IsSteered) {
      All.SharesModule = true;
      All.ForStock = {};
    }
  }
  if (All.ForStock.Code)
    if (Error Failed = bringToEngine(All.ForStock, Plugin::Absent))
      return Failed;
  return All;
}

void Inputs::save(std::string &Bundled) {
  addPart(Bundled, part::Source, bitcodeOf(*source().Code));
  if (SharesModule || (ForEngine.Code && ForStock.Code))
    addPart(Bundled, part::StockSource,
            SharesModule ? "" : bitcodeOf(*ForStock.Code));
}

Expected<Inputs> Inputs::restore(Input Read, const Request &Asked,
                                 const Bundle &Compiled) {
  Inputs All;
  if (StringRef Bitcode = Compiled.lookup(part::StockSource);
      !Bitcode.empty()) {
    std::unique_ptr<Module> Own =
        openBitcode(Bitcode, Read.Code->getName(), Read.Code->getContext());
    if (Error Damaged = Own->materializeAll())
      return Damaged;
    All.ForStock = withCode(Read, std::move(Own));
  }
  All.SharesModule = Compiled.contains(part::StockSource) && !All.ForStock.Code;
  (firstEngineTarget(Asked) ? All.ForEngine : All.ForStock) = std::move(Read);
  return All;
}

std::vector<std::string> Inputs::targets(const Request &Asked) const {
  return ForStock.Code || SharesModule ? Asked.allTargets() : Asked.Targets;
}

} // namespace matlens
