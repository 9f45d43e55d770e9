// What the literal reading does with each instruction, and what it cannot read.

#pragma once

#include "llvm/Support/Error.h"

#include <optional>

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace matlens::run {

enum class Action {
  /// Computed by compiled code.
  Elementwise,
  Multiply,
  Reduce,
  /// Done by the machine: lanes change places, or memory is accessed.
  Move,
  Access,
  Call,
  /// It tells the optimizer something and does nothing.
  Ignore,
};

std::optional<Action> actionOf(const llvm::Instruction &I);

/// The error names the first thing that has no rule.
llvm::Error checkReadable(const llvm::Module &Program);

} // namespace matlens::run
