// Prints and checks what a stage of the engine has made, if the options ask.

#pragma once

#include "lowering/raise/loops/Raise.h"
#include "lowering/schedule/Plan.h"

#include "llvm/Support/Error.h"

namespace matlens {

/// \p P is there from Stage::Plan on.
llvm::Error inspect(Stage After, const llvm::Function &F, const Options &Opts,
                    const Graph &G, const Plan *P = nullptr);

/// Prints the prices of the original nests, with the graph.
void inspect(const RaisedLoops &Loops, const Options &Opts, const Machine &Cpu);

} // namespace matlens
