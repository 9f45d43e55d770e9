#include "analyzer/support/Isolate.h"

using namespace llvm;

namespace matlens {

// The child's last byte says what the rest is.
static constexpr char Succeeded = '+', Failed = '-';

void send(Expected<std::string> Result, raw_ostream &OS) {
  if (Result)
    OS << *Result << Succeeded;
  else
    OS << toString(Result.takeError()) << Failed;
}

Expected<std::string> receive(const Twine &Failure, ChildOutcome Outcome) {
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

} // namespace matlens
