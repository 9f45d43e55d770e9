#include "analyzer/driver/Isolate.h"

#include "analyzer/report/Json.h"

using namespace llvm;

namespace matlens {

// The child's last byte says what the rest is.
static constexpr char Succeeded = '+', Failed = '-';

static void send(Expected<std::string> Result, raw_ostream &OS) {
  if (Result)
    OS << *Result << Succeeded;
  else
    OS << toString(Result.takeError()) << Failed;
}

static Expected<std::string> receive(const Twine &Failure,
                                     ChildOutcome Outcome) {
  if (Outcome.How != ChildOutcome::Finished || Outcome.Output.empty())
    return createStringError(Failure + ": " + StringRef(Outcome.Cause).rtrim());
  char Ending = Outcome.Output.back();
  Outcome.Output.pop_back();
  if (Ending == Failed)
    return createStringError(Outcome.Output);
  return std::move(Outcome.Output);
}

Expected<std::string> isolate(const Twine &Failure,
                              function_ref<Expected<std::string>()> Work,
                              ChildLimits Limits) {
  return receive(
      Failure, runInChild([&](raw_ostream &OS) { send(Work(), OS); }, Limits));
}

void sendReport(Expected<report::Report> Result, raw_ostream &OS) {
  if (Result)
    send(report::toJson(*Result), OS);
  else
    send(Result.takeError(), OS);
}

Expected<report::Report> receiveReport(const Twine &Failure,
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
