#include "analyzer/driver/Advice.h"

#include "analyzer/driver/Excerpt.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Measure.h"
#include "analyzer/driver/Targets.h"
#include "analyzer/speed/advice/Advise.h"

using namespace llvm;

namespace matlens {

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

void addAdvice(Inputs &All, const Request &Asked, report::Function &F) {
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

} // namespace matlens
