// What the user asked for, whichever front took the question.

#pragma once

#include "analyzer/bench/Timer.h"
#include "analyzer/input/Input.h"
#include "analyzer/process/Child.h"
#include "analyzer/run/Verify.h"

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
    Chosen.RaiseLoops = !Input.NoLoops && TargetName != StockTarget;
    return Chosen;
  }
};

} // namespace matlens
