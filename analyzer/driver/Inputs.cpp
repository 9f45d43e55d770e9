#include "analyzer/driver/Inputs.h"

#include "analyzer/pass/PassOptions.h"
#include "lowering/support/Place.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens {
namespace {

Error adoptPluginOptions(Input &In, Request &Asked) {
  // The parser only ever turns a switch on.
  const Options Given = Asked.Engine;
  Options &Both = Asked.Engine;
  Both.Order = In.Order;
  if (Error Invalid = parsePassOptions(In.PluginOptions, Both))
    return Invalid;
  In.Order = Asked.Input.Order.value_or(Both.Order);
  if (!Asked.Input.VectorBits)
    Asked.Input.VectorBits = Both.VectorBits;
  if (!Given.Tiles.empty())
    Both.Tiles = Given.Tiles;
  if (!Asked.TuningFile.empty())
    Both.Tuned = Given.Tuned;
  Both.RaiseLoops = Given.RaiseLoops;
  if (Given.Limit)
    Both.Limit = Given.Limit;
  if (Given.Narrow)
    Both.Narrow = Given.Narrow;
  return Error::success();
}

/// Or the types of a matrix unit.
bool hasVectors(const Function &F) {
  auto IsVector = [](const Value *V) {
    return V->getType()->isVectorTy() || V->getType()->isX86_AMXTy() ||
           V->getType()->isTargetExtTy();
  };
  return any_of(instructions(F), [&](const Instruction &I) {
    return IsVector(&I) || any_of(I.operand_values(), IsVector);
  });
}

Error bringToEngine(Input &In, Plugin With) {
  // Only the engine finds matrices in plain loops. Otherwise most files of a
  // project need not be optimized at all.
  if (With != Plugin::LoadedWithLoops && none_of(*In.Code, hasVectors))
    In.Code =
        std::make_unique<Module>(In.Code->getName(), In.Code->getContext());
  else if (Error Failed = simplify(In, With))
    return Failed;
  for (Function &F : *In.Code)
    if (!F.hasName())
      F.setName("unnamed");
  return Error::success();
}

} // namespace

Expected<Input> readForRequest(const MemoryBuffer &File, Request &Asked,
                               LLVMContext &Context) {
  Expected<Input> In = readInput(File, Asked.Input, Context);
  if (In)
    if (Error Invalid = adoptPluginOptions(*In, Asked))
      return errorAt({In->Code->getName().str()}, toString(std::move(Invalid)));
  return In;
}

Expected<Inputs> Inputs::prepare(Input Read, const Request &Asked) {
  Inputs All;
  auto ForEngine = find_if(Asked.Targets, [](const std::string &Name) {
    return Name != StockTarget;
  });
  if (ForEngine == Asked.Targets.end()) {
    All.ForStock = std::move(Read);
  } else {
    if (is_contained(Asked.Targets, StockTarget))
      All.ForStock = copyOf(Read);
    All.ForEngine = std::move(Read);
    if (Error Failed =
            bringToEngine(All.ForEngine, Asked.pluginFor(*ForEngine)))
      return Failed;
  }
  if (All.ForStock.Code)
    if (Error Failed = bringToEngine(All.ForStock, Plugin::Absent))
      return Failed;
  return All;
}

} // namespace matlens
