#include "analyzer/verify/Journal.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <nlohmann/json.hpp>

#include <unistd.h>

using namespace llvm;
using matlens::report::Verdict;
using matlens::report::Verification;

namespace matlens::run {

using Json = nlohmann::json;

void Journal::write(Verdict Result, const Twine &Reason) {
  auto OrNull = [](std::optional<double> Number) {
    return Number ? Json(*Number) : Json();
  };
  Json Line = {{"result", Result},
               {"reason", Reason.str()},
               {"cases", SoFar.Cases},
               {"error", OrNull(SoFar.LargestError)},
               {"share", OrNull(SoFar.ShareOfBound)},
               {"ran_on", SoFar.RanOn},
               {"reference", SoFar.Reference}};
  Stream << Line.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

void Journal::condemn(const Twine &Fault) {
  write(Verdict::Wrong, Fault);
  _exit(0);
}

Verification Journal::read(StringRef Output) {
  StringRef Complete = Output.substr(0, Output.rfind('\n'));
  Json Line = Json::parse(Complete.substr(Complete.rfind('\n') + 1), nullptr,
                          /*allow_exceptions=*/false);
  if (!Line.is_object())
    return {};
  auto NumberAt = [&](const char *Key) {
    return Line[Key].is_null() ? std::nullopt
                               : std::optional(Line[Key].get<double>());
  };
  return {.Result = Line["result"],
          .RanOn = Line["ran_on"],
          .Reason = Line["reason"],
          .Cases = Line["cases"],
          .LargestError = NumberAt("error"),
          .ShareOfBound = NumberAt("share"),
          .Reference = Line["reference"]};
}

} // namespace matlens::run
