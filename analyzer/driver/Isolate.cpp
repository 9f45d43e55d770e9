#include "analyzer/driver/Isolate.h"

#include "analyzer/report/Json.h"

using namespace llvm;

namespace matlens {

static void sendReport(Expected<report::Report> Result, raw_ostream &OS) {
  if (Result)
    send(report::toJsonLine(*Result), OS);
  else
    send(Result.takeError(), OS);
}

static Expected<report::Report> receiveReport(const Twine &Failure,
                                              ChildOutcome Outcome) {
  Expected<std::string> Json = receive(Failure, std::move(Outcome));
  if (!Json)
    return Json.takeError();
  std::variant<report::Report, std::string> Read = report::fromJson(*Json);
  if (const auto *Problem = std::get_if<std::string>(&Read))
    return createStringError(Failure + ": " + *Problem);
  return std::get<report::Report>(std::move(Read));
}

Expected<report::Report>
isolateReport(const Twine &Failure,
              function_ref<Expected<report::Report>()> Work,
              ChildLimits Limits) {
  return receiveReport(
      Failure,
      runInChild([&](raw_ostream &OS) { sendReport(Work(), OS); }, Limits));
}

Expected<report::Lowering>
isolateLowering(const Twine &Failure,
                function_ref<Expected<report::Lowering>()> Work,
                ChildLimits Limits) {
  Expected<report::Report> Carrier = isolateReport(
      Failure,
      [&]() -> Expected<report::Report> {
        Expected<report::Lowering> L = Work();
        if (!L)
          return L.takeError();
        return report::Report{.Functions = {{.Lowerings = {*L}}}};
      },
      Limits);
  if (!Carrier)
    return Carrier.takeError();
  return std::move(Carrier->Functions[0].Lowerings[0]);
}

} // namespace matlens
