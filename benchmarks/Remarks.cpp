// All ratios are of CPU time, on one file, since llvm-remarkutil takes only
// one.

#include "benchmarks/Benchmarks.h"
#include "benchmarks/Scratch.h"
#include "benchmarks/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <benchmark/benchmark.h>
#include <cmath>
#include <fstream>

using namespace llvm;

namespace matlens::bench {
namespace {

using Command = std::vector<std::string>;

constexpr const char *RemarkUtil = LLVM_TOOLS "/llvm-remarkutil";
constexpr const char *OptStats = LLVM_TOOLS "/../share/opt-viewer/opt-stats.py";

/// What clang records for the examples, over and over under other file names,
/// so that the copies add no duplicates. Empty if a tool fails.
std::string writeRemarks(const Scratch &Folder, unsigned Count,
                         const std::string &Format) {
  std::string Sample, Path = Folder.path() + "/" + utostr(Count) + ".opt.";
  for (const char *Name : {"lqr_wrapper.cpp", "loops_gemm_int8.c",
                           "transform4.c", "loops_matvec_rowsum.c"}) {
    if (!run({ClangPath, "-O2", "-fenable-matrix", "-c", "-o", "/dev/null",
              std::string(ExamplesPath) + "/" + Name,
              "-foptimization-record-file=" + Path + "yaml"}))
      return "";
    Sample += (*MemoryBuffer::getFile(Path + "yaml"))->getBuffer();
  }
  constexpr StringLiteral End = "\n...\n";
  auto Records = to_vector(split(StringRef(Sample).drop_back(End.size()), End));
  std::ofstream Out(Path + "yaml");
  for (unsigned Number : seq(Count))
    Out << join(split(Records[Number % Records.size()], "/examples/"),
                "/" + utostr(Number / Records.size()) + "/")
        << End.data();
  Out.close();
  // llvm-remarkutil's own conversion leaves the escapes in the strings.
  return Format == "yaml" || run({MatlensPath, "remarks", Path + "yaml",
                                  "--keep-duplicates", "-o", Path + Format})
             ? Path + Format
             : "";
}

/// The fastest run of each. They take turns, so that a busy moment hits all
/// alike. Empty if one fails.
std::vector<Usage> fastest(const std::vector<Command> &Commands,
                           unsigned Rounds) {
  std::vector<Usage> Best(Commands.size(), {.CpuSeconds = HUGE_VAL});
  while (Rounds-- > 0)
    for (auto [Words, Own] : zip(Commands, Best)) {
      std::optional<Usage> Next = run(Words);
      if (!Next)
        return {};
      Own = std::ranges::min(Own, *Next, {}, &Usage::CpuSeconds);
    }
  return Best;
}

Command counting(const std::string &File) {
  return {MatlensPath, "remarks", File, "--group-by", "pass,name"};
}

void againstPeers(benchmark::State &State, const std::string &Format) {
  Scratch Folder;
  std::string File = writeRemarks(Folder, 100'000, Format);
  std::vector<Command> Commands{counting(File),
                                {MatlensPath, "remarks", File},
                                {RemarkUtil, "count", File}};
  if (Format == "yaml")
    Commands.push_back({OptStats, "-n", "-j1", File});
  while (State.KeepRunning()) {
    std::vector<Usage> Used = fastest(Commands, Format == "yaml" ? 5 : 20);
    if (Used.empty())
      return State.SkipWithError("a tool failed");
    double Own = Used[0].CpuSeconds, Util = Used[2].CpuSeconds;
    State.SetIterationTime(Own);
    State.counters["over_remarkutil"] = Own / Util;
    State.counters["listing_over_remarkutil"] = Used[1].CpuSeconds / Util;
    if (Format == "yaml")
      State.counters["opt_stats_over"] = Used[3].CpuSeconds / Own;
  }
}

void growTenfold(benchmark::State &State, const std::string &Format) {
  Scratch Folder;
  std::string Few = writeRemarks(Folder, 100'000, Format),
              Many = writeRemarks(Folder, 1'000'000, Format);
  while (State.KeepRunning()) {
    std::vector<Usage> Used = fastest({counting(Few), counting(Many)}, 3);
    if (Used.empty())
      return State.SkipWithError("matlens failed");
    reportGrowth(State, Used[0], Used[1]);
  }
}

} // namespace

void registerRemarks() {
  for (std::string Format : {"yaml", "bitstream"})
    for (auto [Size, Function] :
         {std::pair("/100000", &againstPeers), {"/tenfold", &growTenfold}})
      benchmark::RegisterBenchmark(("remarks/" + Format + Size).c_str(),
                                   Function, Format)
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
}

} // namespace matlens::bench
