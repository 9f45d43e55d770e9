// How the user wants code to be read and lowered.

#pragma once

#include "analyzer/input/Input.h"
#include "analyzer/pass/PassOptions.h"

#include <map>

namespace matlens {

struct LoweringRequest {
  InputOptions Input;
  /// Its target and layout are set for each lowering.
  Options Engine = startingOptions(InCommandLine);
  /// Names from TargetNames, or StockTarget.
  std::vector<std::string> Targets;
  /// The values of `--set`, by the name of a parameter or of a member.
  std::map<std::string, int64_t> Settings;

  Options engineFor(std::string_view TargetName, Layout Order) const {
    Options Chosen = Engine;
    Chosen.Goal = lookUp(TargetNames, TargetName).value_or(Target::Vector);
    Chosen.Order = Order;
    Chosen.VectorBits = Input.VectorBits;
    Chosen.RaiseLoops = pluginFor(TargetName) == Plugin::LoadedWithLoops;
    Chosen.AssumeAmx = true;
    // Each lowering of a file numbers its nests anew.
    if (Engine.Limit)
      Chosen.Limit = std::make_shared<NestLimit>(*Engine.Limit);
    return Chosen;
  }

  Plugin pluginFor(std::string_view TargetName) const {
    return TargetName == StockTarget ? Plugin::Absent
           : Engine.RaiseLoops       ? Plugin::LoadedWithLoops
                                     : Plugin::Loaded;
  }
};

} // namespace matlens
