#include "analyzer/pass/PassOptions.h"

#include "analyzer/pass/TuningFile.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace matlens {
namespace {

bool parsePassOption(StringRef Text, Options &Opts) {
  auto [Key, Value] = Text.split('=');
  auto Assign = [](auto &Field, auto Parsed) {
    if (Parsed)
      Field = *Parsed;
    return Parsed.has_value();
  };
  if (Key == "target")
    return Assign(Opts.Goal, lookUp(TargetNames, Value)) && !isSpirv(Opts.Goal);
  if (Key == "narrow")
    return (Opts.Narrow = lookUp(NarrowNames, Value)).has_value();
  if (Key == "layout")
    return Assign(Opts.Order, lookUp(LayoutNames, Value));
  if (Key == "tile")
    return parseTile(Value, Opts);
  if (Key == "vector-bits")
    return !Value.getAsInteger(10, Opts.VectorBits) &&
           isValidVectorBits(Opts.VectorBits);
  if (Key == "limit")
    return !Value.getAsInteger(
        10, (Opts.Limit = std::make_shared<NestLimit>())->Most);
  bool *Flag = Text == "contract"        ? &Opts.Contract
               : Text == "reassoc"       ? &Opts.Reassoc
               : Text == "loops"         ? &Opts.RaiseLoops
               : Text == "no-heap"       ? &Opts.NoHeap
               : Text == "allow-amx"     ? &Opts.AllowAmx
               : Text == "verify-shapes" ? &Opts.VerifyShapes
                                         : nullptr;
  if (Flag)
    *Flag = true;
  return Flag;
}

} // namespace

Error parsePassOptions(StringRef Text, Options &Opts) {
  for (StringRef One : split(Text, ';')) {
    if (One.consume_front("tuning=")) {
      if (Error Invalid = readTuning(One.str()).moveInto(Opts.Tuned))
        return createStringError(toString(std::move(Invalid)));
    } else if (!One.empty() && !parsePassOption(One, Opts)) {
      return createStringError(
          "invalid matlens option '" + One +
          "'; the options are target=auto|vector|tiles|amx, "
          "layout=column-major|row-major, "
          "tile=MxNxK, vector-bits=N, contract, reassoc, loops, limit=N, "
          "no-heap, allow-amx, "
          "narrow=bf16|f16, tuning=FILE and verify-shapes");
    }
  }
  return Error::success();
}

} // namespace matlens
