#include "benchmarks/Benchmarks.h"
#include "benchmarks/Tools.h"

#include "llvm/ADT/STLExtras.h"

#include <benchmark/benchmark.h>

namespace matlens::bench {

static void compileBothWays(benchmark::State &State, const std::string &Type) {
  std::vector<std::string> Peer{ClangPath, "-c", "-O3", "-fenable-matrix",
                                ProductSource};
  std::vector<std::string> Ours{MatlensPath, "lower", "--emit=obj",
                                ProductSource, "--"};
  for (std::vector<std::string> *Command : {&Peer, &Ours})
    llvm::append_values(*Command, "-march=native", "-ffp-contract=fast",
                        "-DONLY=KERNEL(ab, " + Type + ", 64, 64, 64)");
  while (State.KeepRunning()) {
    std::optional<Usage> Theirs = measure(Peer), Own = measure(Ours);
    if (!Theirs || !Own)
      return State.SkipWithError("a compiler failed");
    State.SetIterationTime(Own->CpuSeconds);
    State.counters["llvm_seconds"] = Theirs->CpuSeconds;
    State.counters["speedup"] = Theirs->CpuSeconds / Own->CpuSeconds;
    State.counters["object_bytes"] = Own->OutputBytes;
    State.counters["llvm_object_bytes"] = Theirs->OutputBytes;
  }
}

void registerCompileTime() {
  for (std::string Type : {"float", "double"})
    benchmark::RegisterBenchmark(("compile/" + Type + "/64").c_str(),
                                 compileBothWays, Type)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
}

} // namespace matlens::bench
