#include "analyzer/driver/Advice.h"

#include "analyzer/advise/Advise.h"
#include "analyzer/driver/Excerpt.h"
#include "analyzer/driver/Isolate.h"
#include "analyzer/driver/Measure.h"
#include "analyzer/driver/Targets.h"

using namespace llvm;

namespace matlens {

static Expected<report::Report> lowerEdited(Input &In, Request Asked,
                                            report::Function F,
                                            const Edit &Change,
                                            bool WithEstimate) {
  if (Error Failed = Change(In, keepOnly(In, F.Symbol), Asked))
    return Failed;
  F.Lowerings.clear();
  report::Report Out{.Functions = {std::move(F)}};
  if (Error Failed = addLowerings(In, Asked, Out.Functions))
    return Failed;
  if (WithEstimate)
    addEstimates(In, Asked, Out.Functions[0]);
  return Out;
}

void addAdvice(Input &In, const Request &Asked, report::Function &F) {
  for (report::Lowering &L : F.Lowerings) {
    Request One = Asked;
    One.Targets = {L.Target};
    One.TryNarrow = false;
    auto Try = [&](const Edit &Change,
                   bool WithEstimate) -> Expected<report::Lowering> {
      Expected<report::Report> After = isolateReport("the change failed", [&] {
        return lowerEdited(In, One, F, Change, WithEstimate);
      });
      if (!After)
        return After.takeError();
      return std::move(After->Functions[0].Lowerings[0]);
    };
    L.Advised = advise(In, One, F, L, Try);
  }
}

} // namespace matlens
