#include "benchmarks/Benchmarks.h"
#include "benchmarks/Tools.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <benchmark/benchmark.h>

using namespace llvm;

namespace matlens::bench {
namespace {

struct Workload {
  const char *Name;
  unsigned Side;
  unsigned Steps;
  /// Makes %x{1} from %x{0}, where {2} is the matrix's type and {3} its side.
  const char *Step;
};

constexpr const char *Square = R"(
  %p{1} = call {2} @llvm.matrix.multiply({2} %x{0}, {2} %x{0}, i32 {3}, i32 {3}, i32 {3})
  %x{1} = fadd {2} %p{1}, %x{0})";
constexpr const char *Chain = R"(
  %p{1} = call {2} @llvm.matrix.multiply({2} %x{0}, {2} %x0, i32 {3}, i32 {3}, i32 {3})
  %x{1} = fadd {2} %p{1}, %x0)";
constexpr const char *StoredChain = R"(
  %x{1} = call {2} @llvm.matrix.multiply({2} %x{0}, {2} %x0, i32 {3}, i32 {3}, i32 {3})
  %at{1} = getelementptr {2}, ptr %out, i64 {1}
  store {2} %x{1}, ptr %at{1}, align 4)";

/// Each step is two operations.
constexpr std::array Workloads = {
    Workload{"square_and_add/4x4", 4, 30, Square},
    Workload{"chain/4x4", 4, 5000, Chain},
    Workload{"chain/32x32", 32, 5000, Chain},
    Workload{"stored_chain/4x4", 4, 5000, StoredChain}};

std::optional<Usage> report(const Workload &W, unsigned Steps) {
  int File = -1;
  SmallString<128> Path;
  if (sys::fs::createTemporaryFile("matlens-benchmark", "ll", File, Path))
    return std::nullopt;
  FileRemover Cleanup(Path);
  raw_fd_ostream OS(File, /*shouldClose=*/true);
  std::string Type = formatv("<{0} x float>", W.Side * W.Side);
  OS << "define void @f(ptr noalias %in, ptr noalias %out) {\n";
  OS << formatv("  %x0 = load {0}, ptr %in, align 4", Type);
  for (unsigned Step : seq(Steps))
    OS << formatv(W.Step, Step, Step + 1, Type, W.Side);
  OS << formatv("\n  store {0} %x{1}, ptr %out, align 4\n", Type, Steps);
  OS << "  ret void\n}\n";
  OS.close();
  return measure({MatlensPath, "report", "--format=json", std::string(Path)});
}

void growTenfold(benchmark::State &State, const Workload &W) {
  while (State.KeepRunning()) {
    std::optional<Usage> Small = report(W, W.Steps / 10),
                         Large = report(W, W.Steps);
    if (!Small || !Large)
      return State.SkipWithError("matlens failed");
    State.SetIterationTime(Large->Seconds);
    State.counters["time_ratio"] = Large->Seconds / Small->Seconds;
    State.counters["memory_ratio"] = Large->PeakKiB / Small->PeakKiB;
    State.counters["size_ratio"] = Large->OutputBytes / Small->OutputBytes;
    State.counters["peak_MiB"] = Large->PeakKiB / 1024;
  }
}

} // namespace

void registerScaling() {
  for (const Workload &W : Workloads)
    benchmark::RegisterBenchmark(
        formatv("scaling/{0}/{1}", W.Name, W.Steps).str().c_str(), growTenfold,
        W)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
}

} // namespace matlens::bench
