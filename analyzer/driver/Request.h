// What the user asked for, whichever front took the question.

#pragma once

#include "analyzer/bench/Timer.h"
#include "analyzer/input/Input.h"
#include "analyzer/run/Verify.h"
#include "analyzer/support/Child.h"

#include <map>

namespace matlens {

inline constexpr std::string_view StockTarget = "stock";

struct Request {
  InputOptions Input;
  /// Its target and layout are set for each lowering.
  Options Engine;
  /// Names from TargetNames, or StockTarget.
  std::vector<std::string> Targets;
  /// Globs; none means every function.
  std::vector<std::string> Functions;
  std::map<std::string, int64_t> Settings;
  /// What file names in a report are relative to.
  std::string Root;
  /// Where only precision keeps a target from a product, also report what
  /// `--narrow` would give.
  bool TryNarrow = false;
  /// Its seed, cases and time limit are used.
  std::optional<VerifyOptions> Verify;
  bool Estimate = false;
  /// Each of these needs the estimates too.
  bool Advise = false;
  std::optional<BenchOptions> Bench;
  /// Where the engine's tuning comes from, if it has any.
  std::string TuningFile;
  ChildLimits StockLimits{std::chrono::seconds(60), uint64_t{4} << 30};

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
           : Input.NoLoops           ? Plugin::Loaded
                                     : Plugin::LoadedWithLoops;
  }
};

} // namespace matlens
