// The properties that every lowering of every program must have.

#pragma once

#include "analyzer/verify/Device.h"
#include "tests/property/Program.h"

namespace matlens::property {

enum class Outcome {
  /// The values are right, and the counts were compared too.
  Counted,
  /// The values are right; the counts rest on assumptions.
  Verified,
  /// A whole program whose code the plugin has changed does what plain clang's
  /// does.
  Same,
  /// It does not, but where it differs it does what the unoptimized one does.
  SameAsUnoptimized,
  /// The program is undefined on nearly all data.
  Skipped,
  /// The engine has given a reason instead of a kernel, or has raised no nest.
  Declined,
  // All that follow are failures.
  Crash,
  BadIR,
  NotRun,
  WrongValue,
  WrongCount,
  WrongExceptions,
  LargeFrame,
  /// `matlens lower` writes another object than clang with the plugin.
  OtherObject,
};

struct Finding {
  Outcome What;
  std::string Detail;
  /// Some product ran on a matrix unit.
  bool UsesUnit = false;

  bool isFailure() const { return What >= Outcome::Crash; }
};

struct CheckOptions {
  uint64_t Seed = 1;
  /// Puts LLVM's own pass in the engine's place, and leaves out the counts.
  bool Stock = false;
  /// The path of `spirv-val`, if modules are to be validated.
  std::string Validator;
  /// For target `spirv-khr`.
  VulkanDevice Device;
  /// For whole programs.
  std::string Plugin;
};

/// Works in a child process, so a crash is a finding like any other.
Finding check(Program P, const CheckOptions &Opts);

Finding checkWhole(const Program &P, const CheckOptions &Opts);

} // namespace matlens::property
