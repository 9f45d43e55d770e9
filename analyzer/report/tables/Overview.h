// One line about each function: what it costs as it is built, and what the best
// target would gain.

#pragma once

#include "analyzer/report/tables/Table.h"

namespace matlens {

/// The code as it is built, or else plain clang's. Of those for \p Cpu, if one
/// is given.
const report::Lowering *
builtAmong(std::span<const report::Lowering *const> Lowerings,
           std::optional<std::string> Cpu = std::nullopt);

/// The cycles of \p Built over those of \p L, if both have them.
std::optional<double> speedUp(const report::Lowering &L,
                              const report::Lowering &Built);
/// "1.6× faster", "1.2× slower", "the same".
std::string asSpeedUp(double SpeedUp);

struct Standing {
  /// The lowering that the figures are of: as built, or else the first with
  /// any.
  report::LoweringKey Basis;
  /// Of one call, with the callees.
  report::Counts Work;
  std::optional<double> Cycles;
  std::optional<uint64_t> Calls;
  /// The fastest target on the same CPU, if it is faster.
  std::string Best;
  std::optional<double> SpeedUp;
  /// The largest share of the work that some target has expression trees for.
  double Understood = 0;
  bool IsAssumed = false, CyclesLackCallees = false;
  std::vector<std::string> NotCounted;

  /// With a profile, that is for all its calls.
  double inAll(double PerCall) const {
    return PerCall * double(Calls.value_or(1));
  }
  bool hasNothingToSay() const {
    return Calls == 0U || (Work.operations() == 0 && NotCounted.empty());
  }
};
Standing standingOf(const report::Function &F);
/// What is understood of a function is then understood in its callers too.
void passOnUnderstanding(std::span<const report::Function> Functions,
                         std::span<Standing> Standings);

/// Where there are no cycles: the targets that move the fewest bytes.
struct Leanest {
  std::vector<std::string> Targets;
  uint64_t Bytes = 0, NextBytes = 0;
  bool IsAssumed = false;
};
/// Nothing unless some move more than others.
std::optional<Leanest>
leanestAmong(std::span<const report::Lowering *const> Lowerings);

/// For each function a short name that no other has.
std::vector<std::string>
distinctNames(std::span<const report::Function> Functions);

} // namespace matlens
