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
  /// An intrinsic that only this CPU knows the meaning of, on whole vectors.
  Native,
  /// Done by the machine: lanes change places, or memory is accessed.
  Move,
  Access,
  Call,
  /// It tells the optimizer something and does nothing.
  Ignore,
};

/// Where a masked load or store, or a gather, has its operands.
struct MaskedAccess {
  unsigned Pointer, Mask;
  /// What is stored, or what a load gives in the other lanes if not zero.
  std::optional<unsigned> Data;
  /// Of a gather, whose scale follows its mask.
  std::optional<unsigned> Indices;
};
std::optional<MaskedAccess> asMaskedAccess(const llvm::Instruction &I);

std::optional<Action> actionOf(const llvm::Instruction &I);

/// The error names the first thing that has no rule.
llvm::Error checkReadable(const llvm::Module &Program);

} // namespace matlens::run
