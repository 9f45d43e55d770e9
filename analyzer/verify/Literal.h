// Compiles the literal reading of a program: every instruction runs where it
// stands, as a loop over its lanes whose body is the scalar instruction without
// its flags. No vector reaches the back end, however wide the matrices are, but
// for the operands of the CPU's own intrinsics.

#pragma once

#include "analyzer/verify/Interpreter.h"
#include "analyzer/verify/Jit.h"

namespace matlens::run {

/// Spells out what the options and `byval` leave implicit. Call this before
/// anything else looks at the program.
void makeExplicit(llvm::Module &Program, const VerifyOptions &Opts);

/// The code refers to Program and State. The error names what it cannot read.
llvm::Expected<EntryPoint> compileLiteral(const llvm::Module &Program,
                                          Interpreter &State);

} // namespace matlens::run
