#include "benchmarks/Benchmarks.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"

#include <benchmark/benchmark.h>
#include <chrono>
#include <cmath>
#include <map>

using namespace llvm;

namespace matlens::bench {
namespace {

constexpr std::array Sizes{KERNEL_SIZES};
constexpr int MaxSize = Sizes.back();
/// A batch of calls does about this many multiply-adds.
constexpr int BatchMacs = 1 << 20;

std::map<std::string, double> Speedups;

template <typename T> using Kernel = void (*)(T *, const T *, const T *);

/// Small whole numbers, so that every order of summation is exact.
template <typename T> struct Operands {
  alignas(64) std::array<T, MaxSize * MaxSize> A, B, C;

  Operands() {
    for (int I : seq(MaxSize * MaxSize)) {
      A[I] = I % 7 - 3;
      B[I] = I % 11 - 5;
    }
  }

  bool isRight(Kernel<T> Multiply, int N) {
    C.fill(T(0.5));
    Multiply(C.data(), A.data(), B.data());
    return all_of(seq(N * N), [&](int At) {
      T Sum = 0;
      for (int K : seq(N))
        Sum += A[K * N + At % N] * B[At / N * N + K];
      return C[At] == Sum;
    });
  }

  double secondsPerCall(Kernel<T> Multiply, int Calls) {
    auto Start = std::chrono::steady_clock::now();
    for (int Call = 0; Call < Calls; ++Call)
      Multiply(C.data(), A.data(), B.data());
    std::chrono::duration<double> Took =
        std::chrono::steady_clock::now() - Start;
    return Took.count() / Calls;
  }
};

template <typename T> Kernel<T> findKernel(const std::string &Symbol) {
  static auto Library = sys::DynamicLibrary::getPermanentLibrary(KERNELS);
  return reinterpret_cast<Kernel<T>>(
      Library.getAddressOfSymbol(Symbol.c_str()));
}

/// The two take turns, and each keeps its fastest batch, so that a busy machine
/// hurts neither.
template <typename T>
void race(benchmark::State &State, const std::string &Name, int N) {
  Kernel<T> Ours = findKernel<T>("matlens_" + Name),
            Peer = findKernel<T>("llvm_" + Name);
  if (!Ours || !Peer)
    return State.SkipWithError("no kernels; build the target `benchmarks`");
  auto Data = std::make_unique<Operands<T>>();
  if (!Data->isRight(Ours, N) || !Data->isRight(Peer, N))
    return State.SkipWithError("a product is wrong");

  int Macs = N * N * N, Calls = BatchMacs / Macs;
  double OwnBest = HUGE_VAL, PeerBest = HUGE_VAL;
  while (State.KeepRunning()) {
    double Own = Data->secondsPerCall(Ours, Calls);
    State.SetIterationTime(Own);
    OwnBest = std::min(OwnBest, Own);
    PeerBest = std::min(PeerBest, Data->secondsPerCall(Peer, Calls));
  }
  State.counters["GFLOP/s"] = 2e-9 * Macs / OwnBest;
  State.counters["llvm_GFLOP/s"] = 2e-9 * Macs / PeerBest;
  State.counters["speedup"] = Speedups[Name] = PeerBest / OwnBest;
}

template <typename T> void registerType(StringRef Type) {
  for (int N : Sizes)
    benchmark::RegisterBenchmark(
        formatv("product/{0}/{1}", Type, N).str().c_str(), race<T>,
        formatv("{0}_{1}", Type, N).str(), N)
        ->Iterations(2000)
        ->UseManualTime();
}

} // namespace

void registerProducts() {
  registerType<float>("float");
  registerType<double>("double");
}

void printProductSummary() {
  if (Speedups.empty())
    return;
  double LogSum = 0;
  for (double Speedup : make_second_range(Speedups))
    LogSum += std::log(Speedup);
  outs() << formatv("geometric mean of the speedup over {0} products: {1:F2}\n",
                    Speedups.size(), std::exp(LogSum / Speedups.size()));
}

} // namespace matlens::bench
