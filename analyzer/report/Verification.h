// The outcome of running a lowering against the literal reading.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace matlens::report {

enum class Verdict { Ok, Wrong, NotRun };

/// The original, compiled for this machine.
inline constexpr const char *NativeReference = "native";

struct Verification {
  Verdict Result = Verdict::NotRun;
  /// "native", an emulator or a device; empty when nothing ran.
  std::string RanOn;
  /// Why it is wrong, or why it did not run.
  std::string Reason;
  /// The cases on which the original is defined and both were compared.
  unsigned Cases = 0;
  uint64_t Seed = 0;
  /// Where flags allow another rounding: the largest absolute difference, and
  /// the largest share of its error bound that any difference used.
  std::optional<double> LargestError;
  std::optional<double> ShareOfBound;
  /// Empty for the literal reading, or NativeReference.
  std::string Reference;
  /// The CPU of the machine that made the check.
  std::string Host;
};

} // namespace matlens::report
