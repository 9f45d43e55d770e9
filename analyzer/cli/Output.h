// Results go to their files or to standard output, messages to standard error.

#pragma once

#include "analyzer/cli/Arguments.h"

namespace matlens {

/// Prints the error, if it is one.
ExitStatus complain(llvm::Error Problem);
void warn(const llvm::Twine &Text);

/// Refuses, before any work is done, an output that would put binary data on a
/// terminal or replace a source, a baseline or a named input. Other files that
/// the run turns out to read are safe from then on, too.
ExitStatus guardOutputs(const Arguments &Args);

/// Renders once for each output.
ExitStatus
writeOutputs(const Arguments &Args,
             llvm::function_ref<void(Format, llvm::raw_ostream &)> Render);

} // namespace matlens
