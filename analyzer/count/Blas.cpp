#include "analyzer/count/Blas.h"

#include "analyzer/report/Counts.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace matlens {
namespace {

struct Sizes {
  double M = 0, N = 0, K = 0;
  /// The order of the square operand, which stands on the left or the right.
  double Side = 0;
  /// The length of a matrix-vector product's result.
  double Result = 0;
};

/// Operations on numbers, and numbers read and written.
struct Elements {
  double Operations, Read, Written;
};

double triangle(double N) { return N * (N + 1) / 2; }

/// The multiplies, divisions and subtractions of Gaussian elimination.
double elimination(double M, double N) {
  double P = std::min(M, N);
  return 2 * M * N * P - (M + N) * P * (P + 1) + P * (P + 1) * (2 * P + 1) / 3 +
         M * P - triangle(P);
}

double cholesky(double N) { return N * (N + 1) * (2 * N + 1) / 6; }

constexpr uint64_t CblasNoTranspose = 111, CblasLeft = 141;

} // namespace

struct BlasRoutine {
  StringLiteral Name;
  /// A letter for each of its first arguments: a size, s for the side, t for
  /// whether it is transposed, or a dot.
  StringLiteral Arguments;
  Elements (*Work)(Sizes);
};

// clang-format off
static constexpr BlasRoutine Routines[] = {
  {"dot",   "n",     [](Sizes S) { return Elements{2 * S.N, 2 * S.N, 0}; }},
  {"axpy",  "n",     [](Sizes S) { return Elements{2 * S.N, 2 * S.N, S.N}; }},
  {"scal",  "n",     [](Sizes S) { return Elements{S.N, S.N, S.N}; }},
  {"copy",  "n",     [](Sizes S) { return Elements{0, S.N, S.N}; }},
  {"swap",  "n",     [](Sizes S) { return Elements{0, 2 * S.N, 2 * S.N}; }},
  {"nrm2",  "n",     [](Sizes S) { return Elements{2 * S.N, S.N, 0}; }},
  {"asum",  "n",     [](Sizes S) { return Elements{S.N, S.N, 0}; }},
  {"amax",  "n",     [](Sizes S) { return Elements{S.N, S.N, 0}; }},
  {"rot",   "n",     [](Sizes S) { return Elements{6 * S.N, 2 * S.N, 2 * S.N}; }},
  {"gemv",  "tmn",   [](Sizes S) { return Elements{2 * S.M * S.N, S.M * S.N + S.M + S.N, S.Result}; }},
  {"ger",   "mn",    [](Sizes S) { return Elements{2 * S.M * S.N, S.M * S.N + S.M + S.N, S.M * S.N}; }},
  {"symv",  ".n",    [](Sizes S) { return Elements{2 * S.N * S.N, triangle(S.N) + 2 * S.N, S.N}; }},
  {"syr",   ".n",    [](Sizes S) { return Elements{2 * triangle(S.N), triangle(S.N) + S.N, triangle(S.N)}; }},
  {"syr2",  ".n",    [](Sizes S) { return Elements{4 * triangle(S.N), triangle(S.N) + 2 * S.N, triangle(S.N)}; }},
  {"trmv",  "...n",  [](Sizes S) { return Elements{S.N * S.N, triangle(S.N) + S.N, S.N}; }},
  {"trsv",  "...n",  [](Sizes S) { return Elements{S.N * S.N, triangle(S.N) + S.N, S.N}; }},
  {"gemm",  "..mnk", [](Sizes S) { return Elements{2 * S.M * S.N * S.K, (S.M + S.N) * S.K + S.M * S.N, S.M * S.N}; }},
  {"symm",  "s.mn",  [](Sizes S) { return Elements{2 * S.M * S.N * S.Side, triangle(S.Side) + 2 * S.M * S.N, S.M * S.N}; }},
  {"syrk",  "..nk",  [](Sizes S) { return Elements{2 * triangle(S.N) * S.K, S.N * S.K + triangle(S.N), triangle(S.N)}; }},
  {"syr2k", "..nk",  [](Sizes S) { return Elements{4 * triangle(S.N) * S.K, 2 * S.N * S.K + triangle(S.N), triangle(S.N)}; }},
  {"trmm",  "s...mn", [](Sizes S) { return Elements{S.M * S.N * S.Side, triangle(S.Side) + S.M * S.N, S.M * S.N}; }},
  {"trsm",  "s...mn", [](Sizes S) { return Elements{S.M * S.N * S.Side, triangle(S.Side) + S.M * S.N, S.M * S.N}; }},
  {"potrf", ".n",    [](Sizes S) { return Elements{cholesky(S.N), triangle(S.N), triangle(S.N)}; }},
  {"potrs", ".nk",   [](Sizes S) { return Elements{2 * S.N * S.N * S.K, triangle(S.N) + S.N * S.K, S.N * S.K}; }},
  {"posv",  ".nk",   [](Sizes S) { return Elements{cholesky(S.N) + 2 * S.N * S.N * S.K, triangle(S.N) + S.N * S.K, triangle(S.N) + S.N * S.K}; }},
  {"potri", ".n",    [](Sizes S) { return Elements{2 * S.N * S.N * S.N / 3, triangle(S.N), triangle(S.N)}; }},
  {"getrf", "mn",    [](Sizes S) { return Elements{elimination(S.M, S.N), S.M * S.N, S.M * S.N}; }},
  {"getrs", ".nk",   [](Sizes S) { return Elements{(2 * S.N - 1) * S.N * S.K, S.N * (S.N + S.K), S.N * S.K}; }},
  {"gesv",  "nk",    [](Sizes S) { return Elements{elimination(S.N, S.N) + (2 * S.N - 1) * S.N * S.K, S.N * (S.N + S.K), S.N * (S.N + S.K)}; }},
  {"getri", "n",     [](Sizes S) { return Elements{4 * S.N * S.N * S.N / 3, S.N * S.N, S.N * S.N}; }},
  {"trtri", "..n",   [](Sizes S) { return Elements{S.N * S.N * S.N / 3, triangle(S.N), triangle(S.N)}; }},
  {"trtrs", "...nk", [](Sizes S) { return Elements{S.N * S.N * S.K, triangle(S.N) + S.N * S.K, S.N * S.K}; }},
  {"geqrf", "mn",    [](Sizes S) { double P = std::min(S.M, S.N); return Elements{2 * P * P * (std::max(S.M, S.N) - P / 3), S.M * S.N, S.M * S.N}; }},
};
// clang-format on

BlasWork
BlasCall::work(function_ref<uint64_t(unsigned, unsigned)> Argument) const {
  Sizes S;
  bool IsLeft = true, IsTransposed = false;
  for (auto [Position, Letter] : enumerate(Routine->Arguments)) {
    if (Letter == '.')
      continue;
    bool IsOption = Letter == 's' || Letter == 't';
    uint64_t Value =
        Argument(FirstArgument + Position, IsOption ? 8 : IntegerBits);
    if (Letter == 's')
      IsLeft = Value == CblasLeft || Value == 'L' || Value == 'l';
    else if (Letter == 't')
      IsTransposed = Value != CblasNoTranspose && Value != 'N' && Value != 'n';
    else
      (Letter == 'm' ? S.M : Letter == 'n' ? S.N : S.K) = double(Value);
  }
  S.Side = IsLeft ? S.M : S.N;
  S.Result = IsTransposed ? S.N : S.M;
  Elements Done = Routine->Work(S);
  auto Count = [](double Amount) {
    return Amount < 0x1p64 ? uint64_t(std::round(Amount)) : report::MaxCount;
  };
  // A complex multiply-add takes 8 flops, where a real one takes 2.
  double Bytes = RealBytes * (IsComplex ? 2 : 1);
  return {Count(Done.Operations * (IsComplex ? 4 : 1)),
          Count(Done.Read * Bytes), Count(Done.Written * Bytes)};
}

std::optional<BlasCall> findBlasCall(StringRef Symbol) {
  BlasCall Call;
  bool IsLapacke = Symbol.consume_front("LAPACKE_");
  Call.ByReference = !IsLapacke && !Symbol.consume_front("cblas_");
  if (Symbol.consume_back("64_") || Symbol.consume_back("_64"))
    Call.IntegerBits = 64;
  if (!Symbol.consume_back("_") && Call.ByReference && Call.IntegerBits != 64)
    return std::nullopt;
  Symbol.consume_back("_work") || Symbol.consume_back("_sub");
  Symbol.consume_front("i");
  if (Symbol.empty() || !StringRef("sdcz").contains(Symbol[0]))
    return std::nullopt;
  Call.RealBytes = Symbol[0] == 's' || Symbol[0] == 'c' ? 4 : 8;
  Call.IsComplex = Symbol[0] == 'c' || Symbol[0] == 'z';

  // Hermitian and conjugating routines do the work of their plain twins.
  std::string Name = Symbol.drop_front().str();
  if (Call.IsComplex && Name.starts_with("he"))
    Name.replace(0, 2, "sy");
  if (is_contained({"dotc", "dotu", "gerc", "geru"}, StringRef(Name)))
    Name.pop_back();
  Call.Routine =
      std::ranges::find(Routines, StringRef(Name), &BlasRoutine::Name);
  if (Call.Routine == std::end(Routines))
    return std::nullopt;
  Call.FirstArgument =
      IsLapacke || (!Call.ByReference && Call.Routine->Arguments != "n");
  return Call;
}

} // namespace matlens
