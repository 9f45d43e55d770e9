#include "analyzer/driver/Isolate.h"

#include "analyzer/report/Json.h"

using namespace llvm;

namespace matlens {

// The child's last byte says what the rest is.
static constexpr char Succeeded = '+', Failed = '-';

Expected<std::string> isolate(const Twine &Failure,
                              function_ref<Expected<std::string>()> Work,
                              ChildLimits Limits) {
  ChildOutcome Outcome = runInChild(
      [&](raw_ostream &OS) {
        if (Expected<std::string> Result = Work())
          OS << *Result << Succeeded;
        else
          OS << toString(Result.takeError()) << Failed;
      },
      Limits);
  if (Outcome.How != ChildOutcome::Finished || Outcome.Output.empty())
    return createStringError(Failure + ": " + StringRef(Outcome.Cause).rtrim());
  char Ending = Outcome.Output.back();
  Outcome.Output.pop_back();
  if (Ending == Failed)
    return createStringError(Outcome.Output);
  return std::move(Outcome.Output);
}

Expected<report::Report>
isolateReport(const Twine &Failure,
              function_ref<Expected<report::Report>()> Work,
              ChildLimits Limits) {
  Expected<std::string> Json = isolate(
      Failure,
      [&]() -> Expected<std::string> {
        Expected<report::Report> Result = Work();
        if (!Result)
          return Result.takeError();
        return report::toJson(*Result);
      },
      Limits);
  if (!Json)
    return Json.takeError();
  return std::get<report::Report>(report::fromJson(*Json));
}

} // namespace matlens
