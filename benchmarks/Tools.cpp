#include "benchmarks/Tools.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

#include <benchmark/benchmark.h>
#include <chrono>

using namespace llvm;

namespace matlens::bench {

const char *const ClangPath = CLANG;
const char *const MatlensPath = MATLENS;
const char *const ProductSource = PRODUCT_SOURCE;

std::optional<Usage> run(const std::vector<std::string> &Command) {
  using Seconds = std::chrono::duration<double>;
  std::optional<sys::ProcessStatistics> Used;
  auto Start = std::chrono::steady_clock::now();
  int Status = sys::ExecuteAndWait(
      Command[0], to_vector_of<StringRef>(Command), std::nullopt,
      {std::nullopt, StringRef(), std::nullopt}, 0, 0, nullptr, nullptr, &Used);
  Seconds Took = std::chrono::steady_clock::now() - Start;
  if (Status != 0 || !Used)
    return std::nullopt;
  return Usage{Took.count(), double(Used->PeakMemory), 0,
               Seconds(Used->TotalTime).count()};
}

std::optional<Usage> measure(std::vector<std::string> Command) {
  SmallString<128> Output;
  if (sys::fs::createTemporaryFile("matlens-benchmark", "out", Output))
    return std::nullopt;
  FileRemover Cleanup(Output);
  Command.insert(Command.begin() + 2, {"-o", std::string(Output)});

  std::optional<Usage> Used = run(Command);
  uint64_t Bytes = 0;
  if (!Used || sys::fs::file_size(Output, Bytes))
    return std::nullopt;
  Used->OutputBytes = Bytes;
  return Used;
}

void reportGrowth(benchmark::State &State, const Usage &Small,
                  const Usage &Large) {
  State.SetIterationTime(Large.CpuSeconds);
  State.counters["time_ratio"] = Large.CpuSeconds / Small.CpuSeconds;
  State.counters["memory_ratio"] = Large.PeakKiB / Small.PeakKiB;
  State.counters["peak_MiB"] = Large.PeakKiB / 1024;
}

} // namespace matlens::bench
