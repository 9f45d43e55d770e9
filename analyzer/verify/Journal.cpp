#include "analyzer/verify/Journal.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <unistd.h>

using namespace llvm;
using matlens::report::Verdict;
using matlens::report::Verification;

namespace matlens::run {

void Journal::write(Verdict Result, const Twine &Reason) {
  json::Value Line = json::Array{
      to_underlying(Result), Reason.str(), SoFar.Cases,    SoFar.LargestError,
      SoFar.ShareOfBound,    SoFar.RanOn,  SoFar.Reference};
  Stream << formatv("{0}\n", Line).str();
}

void Journal::condemn(const Twine &Fault) {
  write(Verdict::Wrong, Fault);
  _exit(0);
}

Verification Journal::read(StringRef Output) {
  StringRef Complete = Output.substr(0, Output.rfind('\n'));
  std::optional<json::Value> Line = expectedToOptional(
      json::parse(Complete.substr(Complete.rfind('\n') + 1)));
  if (!Line)
    return {};
  const json::Array &Fields = *Line->getAsArray();
  return {.Result = static_cast<Verdict>(*Fields[0].getAsInteger()),
          .RanOn = Fields[5].getAsString()->str(),
          .Reason = Fields[1].getAsString()->str(),
          .Cases = static_cast<unsigned>(*Fields[2].getAsInteger()),
          .LargestError = Fields[3].getAsNumber(),
          .ShareOfBound = Fields[4].getAsNumber(),
          .Reference = Fields[6].getAsString()->str()};
}

} // namespace matlens::run
