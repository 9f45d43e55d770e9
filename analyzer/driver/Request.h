// What the user asked for, whichever front took the question.

#pragma once

#include "analyzer/input/LoweringRequest.h"
#include "analyzer/speed/timing/Timer.h"
#include "analyzer/support/Child.h"
#include "analyzer/verify/Verify.h"

#include <set>

namespace matlens {

struct Request : LoweringRequest {
  /// Globs; none means every function.
  std::vector<std::string> Functions;
  /// These are listed whatever they compute, since a baseline has them: the
  /// symbol, and the file as a report names it.
  std::set<std::pair<std::string, std::string>> Held;
  /// What AsBuiltTarget stood for, once the file's flags are known.
  std::string BuiltTarget;
  /// What file names in a report are relative to.
  std::string Root;
  /// Where only precision keeps a target from a product, also report what
  /// `--narrow` would give.
  bool TryNarrow = false;
  /// Also report `stock` for each function without matrix types, whatever the
  /// targets are.
  bool AddsStock = false;
  /// Treat the functions of libraries as the user's.
  bool ListsLibraries = false;
  /// Its seed, cases and time limit are used.
  std::optional<VerifyOptions> Verify;
  /// For lowered code; see BlockNamer.
  bool CountsBlocks = false;
  bool Estimate = false;
  /// Each of these needs the estimates too.
  bool Advise = false;
  std::optional<BenchOptions> Bench;
  /// Where the engine's tuning comes from, if it has any.
  std::string TuningFile;
  ChildLimits StockLimits{std::chrono::seconds(60), uint64_t{4} << 30};
  /// `stock` declines a function whose matrix types have more operations than
  /// this, unless it is 0.
  uint64_t StockSizeLimit = 0;

  /// Such a request is about the code that the engine changes, whoever wrote
  /// it.
  bool runsCode() const { return Verify || Bench; }
  /// The part of a bundle with this target's code. As they are built, a caller
  /// and its callee may differ in their targets.
  std::string partFor(const std::string &TargetName) const {
    return TargetName == BuiltTarget ? std::string(AsBuiltTarget) : TargetName;
  }
  bool impliesStock() const {
    return AddsStock && !llvm::is_contained(Targets, StockTarget);
  }
  std::vector<std::string> allTargets() const {
    std::vector<std::string> All = Targets;
    if (impliesStock())
      All.emplace_back(StockTarget);
    return All;
  }
};

} // namespace matlens
