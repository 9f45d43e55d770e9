#include "analyzer/speed/advice/Gain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace matlens {
namespace {

/// Counts are exact and cycles are a model, so those have to say more.
constexpr double LeastOperationsGain = 0.05, LeastCyclesGain = 0.15;

std::optional<double> cyclesOf(const report::Lowering &L) {
  return L.Estimated ? L.Estimated->Cycles : std::nullopt;
}

/// Into a temporary, or on overlap.
bool losesCopy(const report::Lowering &Before, const report::Lowering &After) {
  return After.Total.BytesStored < Before.Total.BytesStored ||
         After.IfOverlap.operations() < Before.IfOverlap.operations();
}

} // namespace

bool differInCounts(const report::Lowering &A, const report::Lowering &B) {
  return A.Total != B.Total || A.IfOverlap != B.IfOverlap;
}

bool pays(const report::Lowering &Before, const report::Lowering &After) {
  if (After.isDeclined() && !Before.isDeclined())
    return false;
  if (!Before.hasCounts())
    return After.hasCounts();
  std::optional<double> Old = cyclesOf(Before), New = cyclesOf(After);
  double Cycles = Old && New ? *New / *Old : 1;
  double Operations =
      double(After.Total.operations()) / double(Before.Total.operations());
  return Cycles <= 1 - LeastCyclesGain ||
         (Cycles <= 1 && (Operations <= 1 - LeastOperationsGain ||
                          (Operations <= 1 && losesCopy(Before, After))));
}

std::string spellGain(const report::Lowering &Before,
                      const report::Lowering &After) {
  if (!Before.hasCounts())
    return formatv("the target takes the function, in {0:N} matrix ops",
                   After.MatrixOps);
  std::vector<std::string> Parts;
  auto Add = [&](uint64_t Old, uint64_t New, const char *Noun) {
    if (Old != New)
      Parts.push_back(formatv("{0:N} → {1:N} {2}", Old, New, Noun));
  };
  Add(Before.Total.Compute, After.Total.Compute, "compute ops");
  Add(Before.Total.Loads, After.Total.Loads, "loads");
  Add(Before.Total.Stores, After.Total.Stores, "stores");
  Add(Before.Total.Shuffles, After.Total.Shuffles, "shuffles");
  Add(Before.MatrixOps, After.MatrixOps, "matrix ops");
  if (Before.IfOverlap.operations() != 0 && After.IfOverlap.operations() == 0)
    Parts.emplace_back("no check for overlap");
  if (Before.Estimated && After.Estimated && Parts.size() <= 1 &&
      Before.Total == After.Total) {
    Add(Before.Estimated->Instructions, After.Estimated->Instructions,
        "instructions");
    Add(Before.Estimated->CodeBytes, After.Estimated->CodeBytes, "code bytes");
  }
  if (cyclesOf(Before) && cyclesOf(After))
    Add(std::llround(*cyclesOf(Before)), std::llround(*cyclesOf(After)),
        "estimated cycles");
  return join(Parts, ", ");
}

} // namespace matlens
