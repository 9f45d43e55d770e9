#include "analyzer/cli/Settings.h"

#include "analyzer/cli/Flags.h"
#include "analyzer/driver/Targets.h"

using namespace llvm;

namespace matlens {

static void addSwitch(CLI::App &App, const OptionSpec &Spec, Options &Engine) {
  std::string Name(Spec.Name), Help(Spec.Help);
  bool &IsOn = Engine.*Spec.Switch;
  if (!(defaultsOf(InCommandLine).*Spec.Switch))
    App.add_flag("--" + Name, IsOn, Help);
  else
    // Reports record a flag by its first name, and only where it changes
    // something.
    App.add_flag_function(
           "--no-" + Name + ",!--" + Name,
           [&IsOn](int64_t TimesOff) { IsOn = TimesOff <= 0; },
           Help + " (default: yes)")
        ->take_last();
}

static void addValue(CLI::App &App, const OptionSpec &Spec, Request &Asked) {
  addParsed(App, "--" + std::string(Spec.Name), Spec.Form,
            std::string(Spec.Help), Spec.Expected, [&](StringRef Text) {
              if (!Spec.Parse)
                Asked.TuningFile = Text;
              else if (!Spec.Parse(Text, Asked.Engine))
                return false;
              // These two also decide how an input is compiled.
              Asked.Input.VectorBits = Asked.Engine.VectorBits;
              if (Spec.Name == "layout")
                Asked.Input.Order = Asked.Engine.Order;
              return true;
            });
}

void addSettings(CLI::App &App, Request &Asked) {
  Options &Engine = Asked.Engine;
  App.add_option("--cpu", Asked.Input.Cpu,
                 "A CPU name, or native (default: the input's own)");
  App.add_option("--triple", Asked.Input.Triple,
                 "A target triple (default: the input's own)");
  for (const OptionSpec *Spec : optionsOf(InCommandLine))
    if (Spec->Switch)
      addSwitch(App, *Spec, Engine);
    else
      addValue(App, *Spec, Asked);
  App.add_flag_callback(
      "--device",
      [&] {
        if (Error Missing = useDevice(Engine))
          throw CLI::ValidationError("--device", toString(std::move(Missing)));
      },
      "Take the shapes for spirv-khr from this machine's Vulkan device");
}

} // namespace matlens
