#include "benchmarks/Benchmarks.h"

#include <benchmark/benchmark.h>

int main(int Count, char **Words) {
  using namespace matlens::bench;
  benchmark::Initialize(&Count, Words);
  if (benchmark::ReportUnrecognizedArguments(Count, Words))
    return 2;
  registerRace();
  registerNests();
  registerScaling();
  registerReports();
  registerProjects();
  registerRemarks();
  registerCompileTime();
  registerPluginCost();
  benchmark::RunSpecifiedBenchmarks();
  printRaceSummary();
  printNestSummary();
}
