// Runs the compilers as a user would, and measures them.

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace benchmark {
class State;
} // namespace benchmark

namespace matlens::bench {

extern const char *const ClangPath;
extern const char *const MatlensPath;
extern const char *const ProductSource;

struct Usage {
  double Seconds;
  /// Of the largest process.
  double PeakKiB;
  double OutputBytes;
  /// With the processes that it waited for.
  double CpuSeconds;
};

/// Its output is dropped. Nothing if the command fails.
std::optional<Usage> run(const std::vector<std::string> &Command);

/// Adds `-o FILE` after the first two words. Nothing if the command fails.
std::optional<Usage> measure(std::vector<std::string> Command);

/// By how much CPU time and memory grew.
void reportGrowth(benchmark::State &State, const Usage &Small,
                  const Usage &Large);

} // namespace matlens::bench
