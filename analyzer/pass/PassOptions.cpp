#include "analyzer/pass/PassOptions.h"

#include "analyzer/pass/TuningFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace matlens {
namespace {

Error refuse(StringRef Text) {
  std::vector<std::string> Forms;
  for (const OptionSpec *Spec : optionsOf(InPlugin))
    Forms.push_back(std::string(Spec->Name) +
                    (Spec->Switch ? "" : "=" + Spec->Form));
  return createStringError("invalid matlens option '" + Text +
                           "'; the options are " + join(Forms, ", "));
}

Error parsePassOption(StringRef Text, Options &Opts) {
  auto [Name, Value] = Text.split('=');
  std::vector<const OptionSpec *> Known = optionsOf(InPlugin);
  auto Found =
      std::ranges::find(Known, std::string_view(Name), &OptionSpec::Name);
  if (Found == Known.end() || Text.contains('=') == bool((*Found)->Switch))
    return refuse(Text);
  const OptionSpec &Spec = **Found;
  if (Spec.Switch) {
    Opts.*Spec.Switch = true;
  } else if (!Spec.Parse) {
    if (Error Invalid = readTuning(Value.str()).moveInto(Opts.Tuned))
      return createStringError(toString(std::move(Invalid)));
  } else if (!Spec.Parse(Value, Opts)) {
    return refuse(Text);
  }
  return Error::success();
}

} // namespace

Options startingOptions(Front In) {
  Options Opts = defaultsOf(In);
  Opts.CheckStages = sys::Process::GetEnv("MATLENS_CHECK_STAGES").has_value();
  return Opts;
}

Error parsePassOptions(StringRef Text, Options &Opts) {
  for (StringRef One : split(Text, ';'))
    if (Error Invalid =
            One.empty() ? Error::success() : parsePassOption(One, Opts))
      return Invalid;
  return Error::success();
}

} // namespace matlens
