// Results go to their files or to standard output, messages to standard error.

#pragma once

#include "analyzer/cli/Arguments.h"

namespace matlens {

/// Prints the error, if it is one.
ExitStatus complain(llvm::Error Problem);
void warn(const llvm::Twine &Text);

/// Refuses, before any work is done, an output that would overwrite an input or
/// put binary data on a terminal.
ExitStatus checkOutputs(const Arguments &Args);

/// An old file stays until the new one is complete.
llvm::Error writeFile(const std::string &Path, llvm::StringRef Bytes);

/// Renders once for each output.
ExitStatus
writeOutputs(const Arguments &Args,
             llvm::function_ref<void(Format, llvm::raw_ostream &)> Render);

} // namespace matlens
