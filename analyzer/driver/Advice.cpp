#include "analyzer/driver/Advice.h"

#include "analyzer/driver/Excerpt.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Measure.h"
#include "analyzer/driver/Targets.h"
#include "analyzer/speed/advice/Advise.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace matlens {

/// Each trial starts by dropping all other functions. So a long list is cut
/// into parts first, and each part drops the others once.
static constexpr size_t MaxParts = 8;

static Expected<report::Report> lowerEdited(Inputs &All, Request Asked,
                                            report::Function F,
                                            const Edit &Change,
                                            bool WithEstimate) {
  Input &In = All.of(Asked.Targets[0]);
  if (Error Failed = Change(In, keepOnly(*In.Code, F.Symbol), Asked))
    return Failed;
  F.Lowerings.clear();
  report::Report Out{.Functions = {std::move(F)}};
  Calls Counted(In, Asked);
  if (Error Failed =
          addLowerings(In, Asked, Asked.Targets[0], Counted, Out.Functions))
    return Failed;
  if (WithEstimate)
    addEstimates(All, Asked, Counted, Out.Functions[0]);
  return Out;
}

static void addAdviceToOne(Inputs &All, const Request &Asked,
                           report::Function &F) {
  for (report::Lowering &L : F.Lowerings) {
    // Advice is about the matrix operations of the function's own body.
    if (L.Nodes.empty() && !L.isDeclined()) {
      L.Advised.emplace();
      continue;
    }
    Request One = Asked;
    One.Targets = {L.Target};
    One.TryNarrow = One.AddsStock = false;
    auto Try = [&](const Edit &Change,
                   bool WithEstimate) -> Expected<report::Lowering> {
      Expected<report::Report> After = isolateReport("the change failed", [&] {
        return lowerEdited(All, One, F, Change, WithEstimate);
      });
      if (!After)
        return After.takeError();
      std::vector<report::Lowering> &Found = After->Functions[0].Lowerings;
      if (Found.empty() || Found[0].Nodes.empty())
        return createStringError("the change leaves no matrix code");
      return std::move(Found[0]);
    };
    L.Advised = advise(All.of(L.Target), One, F, L, Try);
  }
}

static Expected<report::Report> adviseAlone(Inputs &All, const Request &Asked,
                                            ArrayRef<report::Function> Part) {
  SmallPtrSet<Module *, 2> Modules;
  for (const std::string &Target : All.targets(Asked))
    if (Module *M = All.of(Target).Code.get())
      Modules.insert(M);
  for (Module *M : Modules) {
    SmallVector<Function *> Kept;
    for (const report::Function &F : Part)
      if (Function *Own = M->getFunction(F.Symbol))
        Kept.push_back(Own);
    keepOnly(*M, Kept);
  }
  report::Report Out{.Functions = Part.vec()};
  useUpFreeMemory();
  if (Error Failed = addAdvice(All, Asked, Out.Functions))
    return Failed;
  return Out;
}

Error addAdvice(Inputs &All, const Request &Asked,
                MutableArrayRef<report::Function> Functions) {
  if (Functions.size() <= MaxParts) {
    for (report::Function &F : Functions)
      addAdviceToOne(All, Asked, F);
    return Error::success();
  }
  size_t Length = divideCeil(Functions.size(), MaxParts);
  for (size_t First = 0; First < Functions.size(); First += Length) {
    auto Part = Functions.drop_front(First).take_front(Length);
    Expected<report::Report> Advised = isolateReport(
        "the advice failed", [&] { return adviseAlone(All, Asked, Part); });
    if (!Advised)
      return Advised.takeError();
    for (auto [To, From] : zip_equal(Part, Advised->Functions))
      for (auto [Own, Found] : zip_equal(To.Lowerings, From.Lowerings))
        Own.Advised = std::move(Found.Advised);
  }
  return Error::success();
}

} // namespace matlens
