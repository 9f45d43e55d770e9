// All ratios are of CPU time, on one file, since llvm-remarkutil takes only
// one.

#include "benchmarks/Benchmarks.h"
#include "benchmarks/Scratch.h"
#include "benchmarks/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <benchmark/benchmark.h>
#include <fstream>

using namespace llvm;

namespace matlens::bench {
namespace {

using Command = std::vector<std::string>;

constexpr const char *RemarkUtil = LLVM_TOOLS "/llvm-remarkutil";
constexpr const char *OptStats = LLVM_TOOLS "/../share/opt-viewer/opt-stats.py";

/// What clang records for the examples, over and over under other file names,
/// so that the copies are no duplicates. Empty if a tool fails.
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
  return Format == "yaml" || run({RemarkUtil, "yaml2bitstream", Path + "yaml",
                                  "-o", Path + Format})
             ? Path + Format
             : "";
}

/// The fastest of three.
std::optional<Usage> best(const Command &Words) {
  std::optional<Usage> Best = run(Words);
  for (unsigned Again = 0; Best && Again < 2; ++Again)
    if (std::optional<Usage> Next = run(Words))
      Best = std::ranges::min(*Best, *Next, {}, &Usage::CpuSeconds);
  return Best;
}

Command counting(const std::string &File) {
  return {MatlensPath, "remarks", File, "--group-by", "pass,name"};
}

void againstPeers(benchmark::State &State, const std::string &Format) {
  Scratch Folder;
  std::string File = writeRemarks(Folder, 100'000, Format);
  while (State.KeepRunning()) {
    std::optional<Usage> Own = best(counting(File)),
                         Listing = best({MatlensPath, "remarks", File}),
                         Util = best({RemarkUtil, "count", File});
    if (!Own || !Listing || !Util)
      return State.SkipWithError("a tool failed");
    State.SetIterationTime(Own->CpuSeconds);
    State.counters["over_remarkutil"] = Own->CpuSeconds / Util->CpuSeconds;
    State.counters["listing_over_remarkutil"] =
        Listing->CpuSeconds / Util->CpuSeconds;
    if (Format != "yaml")
      continue;
    std::optional<Usage> Stats = run({OptStats, "-n", "-j1", File});
    if (!Stats)
      return State.SkipWithError("opt-stats.py failed");
    State.counters["opt_stats_over"] = Stats->CpuSeconds / Own->CpuSeconds;
  }
}

void growTenfold(benchmark::State &State, const std::string &Format) {
  Scratch Folder;
  std::string Few = writeRemarks(Folder, 100'000, Format),
              Many = writeRemarks(Folder, 1'000'000, Format);
  while (State.KeepRunning()) {
    std::optional<Usage> Small = best(counting(Few)),
                         Large = best(counting(Many));
    if (!Small || !Large)
      return State.SkipWithError("matlens failed");
    State.SetIterationTime(Large->CpuSeconds);
    State.counters["time_ratio"] = Large->CpuSeconds / Small->CpuSeconds;
    State.counters["memory_ratio"] = Large->PeakKiB / Small->PeakKiB;
    State.counters["peak_MiB"] = Large->PeakKiB / 1024;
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
