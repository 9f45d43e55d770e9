#include "benchmarks/Benchmarks.h"
#include "benchmarks/Timing.h"

#include "llvm/Support/FormatVariadic.h"

#include <benchmark/benchmark.h>
#include <libxsmm.h>

using namespace llvm;

namespace matlens::bench {
namespace {

struct Entry {
  StringRef Form, Type;
  int M, N, K;

  std::string name() const {
    return formatv("{0}_{1}_{2}x{3}x{4}", Form, Type, M, N, K);
  }
  bool isSquareProduct() const { return Form == "ab" && M == N && N == K; }
};

constexpr int MaxSize = 64;
/// The sizes on which the engine is compared with LLVM's pass alone.
constexpr std::array EvenSizes{4, 6, 8, 12, 16, 24, 32, 48, 64};

/// The time of a peer over ours, by kernel.
std::vector<double> OverBest, OverLlvm, SquareOverLlvm;
std::vector<double> LargeOfPeak;

/// Small whole numbers, so that every order of summation is exact.
template <typename T> struct Operands {
  // The gap keeps the matrices from sharing their cache sets.
  using Matrix = std::array<T, MaxSize * MaxSize + 80>;
  alignas(64) Matrix A, B, C, D, Temporary;

  void reset() {
    for (int I : seq(MaxSize * MaxSize)) {
      A[I] = I % 7 - 3;
      B[I] = I % 11 - 5;
      C[I] = I % 3 + 1;
      D[I] = I % 5;
    }
  }

  T expected(const Entry &E, int Row, int Column) const {
    int At = Column * E.M + Row;
    T Sum = E.Form == "abc" ? C[At] : E.Form == "fpf" ? D[At] : 0;
    for (int K : seq(E.K)) {
      T Left = A[E.Form == "atb" ? Row * E.K + K : K * E.M + Row];
      if (E.Form != "fpf")
        Sum += Left * B[E.Form == "abt" ? K * E.N + Column : Column * E.K + K];
      else
        for (int L : seq(E.N))
          Sum += Left * B[L * E.K + K] * A[L * E.M + Column];
    }
    return Sum;
  }

  bool isRight(const Entry &E, const Batch &Kernel) {
    reset();
    Matrix Expected = C;
    for (int At : seq(E.M * E.N))
      Expected[At] = expected(E, At % E.M, At / E.M);
    Kernel(1);
    return C == Expected;
  }
};

/// libxsmm has no transposed left operand and no chain, so those take two
/// calls.
template <typename T> Batch withLibxsmm(const Entry &E, Operands<T> &Data) {
  auto Product = [&](bool TurnsRight, T Beta) {
    return libxsmm_mmfunction<T>(TurnsRight ? LIBXSMM_GEMM_FLAG_TRANS_B : 0,
                                 E.M, E.N, E.K, E.M, TurnsRight ? E.N : E.K,
                                 E.M, T(1), Beta, LIBXSMM_PREFETCH_NONE);
  };
  T *A = Data.A.data(), *B = Data.B.data(), *C = Data.C.data();
  T *D = Data.D.data(), *Between = Data.Temporary.data();
  auto First = Product(E.Form == "abt", E.Form == "abc");
  if (E.Form == "atb")
    return batchOf([=] {
      libxsmm_otrans(Between, A, sizeof(T), E.K, E.M, E.K, E.M);
      First(Between, B, C);
    });
  if (E.Form == "fpf")
    return batchOf([=, Second = Product(true, 1)] {
      std::copy_n(D, E.M * E.N, C);
      First(A, B, Between);
      Second(Between, A, C);
    });
  return batchOf([=] { First(A, B, C); });
}

template <typename T> void race(benchmark::State &State, const Entry &E) {
  auto Data = std::make_unique<Operands<T>>();
  std::vector<Batch> Kernels;
  for (StringRef Who : {"matlens_", "llvm_", "eigen_"}) {
    auto *Code = reinterpret_cast<void (*)(T *, T *, T *, T *)>(
        findKernel(Who.str() + E.name()));
    if (!Code)
      return State.SkipWithError("no kernels; build the target `benchmarks`");
    Kernels.push_back(batchOf([Code, &Own = *Data] {
      Code(Own.A.data(), Own.B.data(), Own.C.data(), Own.D.data());
    }));
  }
  Kernels.push_back(withLibxsmm(E, *Data));
  if (!all_of(Kernels, [&](const Batch &B) { return Data->isRight(E, B); }))
    return State.SkipWithError("a result is wrong");

  auto *Peak = reinterpret_cast<long (*)(float *)>(findKernel("peak"));
  alignas(64) std::array<float, 256> Registers{};
  double PeakMacs = double(Peak(Registers.data())) * sizeof(float) / sizeof(T);
  Kernels.push_back(batchOf([&] { Peak(Registers.data()); }));

  std::vector<double> Seconds = takeTurns(State, Kernels);
  double Macs = E.M * E.N * E.K * (E.Form == "fpf" ? 2 : 1), Own = Seconds[0];
  double OfPeak = Macs / Own / (PeakMacs / Seconds[4]);
  OverBest.push_back(std::min({Seconds[1], Seconds[2], Seconds[3]}) / Own);
  OverLlvm.push_back(Seconds[1] / Own);
  if (E.isSquareProduct() && is_contained(EvenSizes, E.M))
    SquareOverLlvm.push_back(OverLlvm.back());
  if (E.isSquareProduct() && E.M >= 32)
    LargeOfPeak.push_back(OfPeak);
  State.counters = {{"GFLOP/s", 2e-9 * Macs / Own},
                    {"of_peak", OfPeak},
                    {"llvm", Seconds[1] / Own},
                    {"eigen", Seconds[2] / Own},
                    {"libxsmm", Seconds[3] / Own}};
}

} // namespace

void registerRace() {
#define KERNEL(Form, T, M, N, K)                                               \
  benchmark::RegisterBenchmark("race/" #Form "/" #T "/" #M "x" #N "x" #K,      \
                               race<T>, Entry{#Form, #T, M, N, K})             \
      ->Iterations(1)                                                          \
      ->UseManualTime();
#include "benchmarks/kernels/list.inc"
#undef KERNEL
}

void printRaceSummary() {
  if (OverBest.empty())
    return;
  outs() << formatv(
      "over {0} kernels: {1:F2} times the best peer, {2:F2} times "
      "LLVM's pass and never under {3:F2}\n",
      OverBest.size(), geometricMean(OverBest), geometricMean(OverLlvm),
      *min_element(OverLlvm));
  if (!SquareOverLlvm.empty())
    outs() << formatv("over {0} square products of even size from 4: {1:F2} "
                      "times LLVM's pass\n",
                      SquareOverLlvm.size(), geometricMean(SquareOverLlvm));
  if (!LargeOfPeak.empty())
    outs() << formatv("square products from 32: at least {0:P0} of the peak\n",
                      *min_element(LargeOfPeak));
}

} // namespace matlens::bench
