#include "benchmarks/Benchmarks.h"
#include "benchmarks/Timing.h"

#include "llvm/Support/FormatVariadic.h"

#include <benchmark/benchmark.h>
#include <cblas.h>

using namespace llvm;

namespace matlens::bench {
namespace {

constexpr std::array Sizes{3, 7, 20, 64, 101, 256, 1024};

/// The time of clang's code over ours, by nest and size.
std::vector<double> Speedups;

template <typename T> struct alignas(64) Line {
  std::array<T, 64 / sizeof(T)> Elements;
};

/// Small whole numbers, so that every order of summation is exact.
template <typename T> std::vector<Line<T>> matrixOf(int N, int Period) {
  std::vector<Line<T>> Lines(divideCeil(N * N * sizeof(T), 64));
  int Next = 0, Middle = Period / 2;
  for (Line<T> &Own : Lines)
    for (T &Element : Own.Elements)
      Element = Next++ % Period - Middle;
  return Lines;
}

template <typename T> Batch withOpenBlas(T *A, T *B, T *C, int N) {
  return batchOf([=] {
    if constexpr (std::is_same_v<T, float>)
      cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, A, N,
                  B, N, 0, C, N);
    else
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, A, N,
                  B, N, 0, C, N);
  });
}

template <typename In, typename Out>
void race(benchmark::State &State, const std::string &Name, int N) {
  std::vector<Line<In>> Left = matrixOf<In>(N, 7), Right = matrixOf<In>(N, 11);
  std::vector<Line<Out>> Result = matrixOf<Out>(N, 3);
  In *A = Left[0].Elements.data(), *B = Right[0].Elements.data();
  Out *C = Result[0].Elements.data();
  std::vector<Batch> Kernels;
  for (std::string Who : {"matlens_", "llvm_"}) {
    auto *Code = reinterpret_cast<void (*)(In *, In *, Out *, int)>(
        findKernel(Who + Name));
    if (!Code)
      return State.SkipWithError("no kernels; build the target `benchmarks`");
    Kernels.push_back(batchOf([=] { Code(A, B, C, N); }));
  }
  if constexpr (std::is_floating_point_v<In>)
    if (Name.starts_with("ijk"))
      Kernels.push_back(withOpenBlas(A, B, C, N));

  std::vector<std::vector<Out>> Results;
  for (const Batch &Kernel : Kernels) {
    std::fill_n(C, N * N, 1);
    Kernel(1);
    Results.emplace_back(C, C + N * N);
  }
  if (!all_equal(Results))
    return State.SkipWithError("the results differ");

  std::vector<double> Seconds = takeTurns(State, Kernels);
  State.counters["clang"] = Speedups.emplace_back(Seconds[1] / Seconds[0]);
  if (Seconds.size() > 2)
    State.counters["openblas"] = Seconds[2] / Seconds[0];
}

template <typename In, typename Out = In>
void registerNests(std::initializer_list<std::string> Names) {
  for (const std::string &Name : Names)
    for (int N : Sizes)
      benchmark::RegisterBenchmark(
          formatv("nest/{0}/{1}", Name, N).str().c_str(), race<In, Out>, Name,
          N)
          ->Iterations(1)
          ->UseManualTime();
}

} // namespace

void registerNests() {
  openblas_set_num_threads(1);
  benchmark::AddCustomContext("openblas", openblas_get_config());
  registerNests<float>({"ijk", "ikj", "transposed_b", "matvec", "row_sums",
                        "column_sums", "add", "add_transposed",
                        "outer_product"});
  registerNests<double>({"ijk_double", "matvec_transposed"});
  registerNests<int8_t, int32_t>({"int8", "matvec_int8"});
  registerNests<int32_t>({"row_maxima"});
}

void printNestSummary() {
  if (!Speedups.empty())
    outs() << formatv(
        "over {0} nests and sizes: {1:F2} times clang's code, and "
        "never under {2:F2}\n",
        Speedups.size(), geometricMean(Speedups), *min_element(Speedups));
}

} // namespace matlens::bench
