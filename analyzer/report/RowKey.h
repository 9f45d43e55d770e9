// What tells one row of a report from all others. Merging, matching and every
// view go by it.

#pragma once

#include <compare>
#include <string>

namespace matlens::report {

/// The build of a function whose file has several, if they all agree on it.
inline constexpr const char *AllBuilds = "all";

struct FunctionKey {
  std::string File;
  std::string Symbol;
  /// If a project compiles the file more than once: the output of one compile
  /// command, or AllBuilds. Otherwise it is empty.
  std::string Build;

  auto operator<=>(const FunctionKey &) const = default;
};

/// Tells the lowerings of one function apart.
struct LoweringKey {
  std::string Target;
  std::string Cpu;
  /// "k=8 n=32", from `--set`.
  std::string Sizes;

  auto operator<=>(const LoweringKey &) const = default;
};

struct RowKey : FunctionKey, LoweringKey {
  auto operator<=>(const RowKey &) const = default;
};

/// The function's name, with its build where that makes a difference.
inline std::string titleOf(const std::string &Name, const FunctionKey &Key) {
  return Key.Build.empty() || Key.Build == AllBuilds
             ? Name
             : Name + " [" + Key.Build + "]";
}

} // namespace matlens::report
