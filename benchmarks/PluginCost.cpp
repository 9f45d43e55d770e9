#include "benchmarks/Benchmarks.h"
#include "benchmarks/Tools.h"

#include <algorithm>
#include <benchmark/benchmark.h>
#include <cmath>

namespace matlens::bench {

/// The two take turns and the least time of each counts, since the difference
/// is far below the noise of one run.
static void compileWithAndWithout(benchmark::State &State, const char *Source) {
  std::vector<std::string> Plain{ClangPath,    "-c",       "-O2",
                                 "-std=c++20", "-xc++",    "-fenable-matrix",
                                 "-I",         SOURCE_DIR, Source};
  std::vector<std::string> Loaded = Plain;
  Loaded.emplace_back("-fpass-plugin=" PLUGIN);
  double Without = HUGE_VAL, With = HUGE_VAL;
  while (State.KeepRunning()) {
    std::optional<Usage> Theirs = measure(Plain), Own = measure(Loaded);
    if (!Theirs || !Own)
      return State.SkipWithError("clang failed");
    Without = std::min(Without, Theirs->CpuSeconds);
    With = std::min(With, Own->CpuSeconds);
    State.SetIterationTime(Own->CpuSeconds);
  }
  State.counters["plain_ms"] = 1000 * Without;
  State.counters["added_ms"] = 1000 * (With - Without);
  State.counters["time_ratio"] = With / Without;
}

void registerPluginCost() {
  for (auto [Name, Source] : {std::pair("plugin/empty", "/dev/null"),
                              std::pair("plugin/no_matrices", SOURCE_DIR
                                        "/analyzer/report/gate/Diff.cpp")})
    benchmark::RegisterBenchmark(Name, compileWithAndWithout, Source)
        ->Iterations(15)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
}

} // namespace matlens::bench
