#include "analyzer/report/gate/Limits.h"

#include <algorithm>
#include <cmath>
#include <fnmatch.h>

namespace matlens::report {

uint64_t Limit::mostAfter(uint64_t Old) const {
  // 0.3% of 1,000 is 3, although 0.3 is a little less in binary.
  long double Share = std::floor(
      static_cast<long double>(Old) * Percent.value_or(0) / 100 + 1e-6L);
  uint64_t Relative =
      Share >= static_cast<long double>(MaxCount) ? MaxCount : uint64_t(Share);
  return addCounts(Old, std::max(Relative, Absolute.value_or(0)));
}

bool Rule::covers(const Summary &S) const {
  auto Matches = [](const std::string &Glob, const std::string &Text) {
    return fnmatch(Glob.c_str(), Text.c_str(), 0) == 0;
  };
  // A template's name starts with its return type.
  return (Target.empty() || Target == S.Target) &&
         (Function.empty() || Function == S.Name ||
          Matches(Function, S.Symbol) || Matches(Function, S.Name) ||
          Matches(Function + "(*", S.Name) ||
          Matches("* " + Function + "(*", S.Name));
}

bool Rule::names(const Gauge &G) const {
  return G.Name == Metric || G.Name == "whole." + Metric;
}

std::string Rule::spell() const {
  return Function + (Function.empty() || Metric.empty() ? "" : ":") + Metric +
         (Target.empty() ? "" : "@" + Target);
}

Limit limitFor(std::span<const Rule> Rules, const Summary &S, const Gauge &G) {
  Limit Found;
  auto Override = [](auto &Old, const auto &New) { Old = New ? New : Old; };
  bool IsArithmetic = G.Name == "whole.flops" || G.Name == "whole.int_ops";
  for (const Rule &R : Rules) {
    // The whole has no multiply-adds, and counts them among its arithmetic.
    bool IsInherited = IsArithmetic && R.Metric == "macs";
    if ((!R.Metric.empty() && !R.names(G) && !IsInherited) || !R.covers(S))
      continue;
    Override(Found.Ignore, R.Sets.Ignore);
    if (R.Metric.empty() && !G.AlwaysWatched)
      continue;
    Override(Found.Percent, R.Sets.Percent);
    if (IsInherited) {
      if (R.Sets.Absolute)
        Found.Absolute = multiplyCounts(*R.Sets.Absolute, 2);
      continue;
    }
    Override(Found.Absolute, R.Sets.Absolute);
    Override(Found.Budget, R.Sets.Budget);
  }
  return Found;
}

} // namespace matlens::report
