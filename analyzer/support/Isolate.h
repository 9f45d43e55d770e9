// Work on a user's file runs in a child, so that a crash or a fatal error
// inside LLVM is one message about that file.

#pragma once

#include "analyzer/support/Child.h"

#include "llvm/Support/Error.h"

namespace matlens {

/// The work's own errors come back as they were printed. If the child dies, the
/// error is \p Failure and the cause.
llvm::Expected<std::string>
isolate(const llvm::Twine &Failure,
        llvm::function_ref<llvm::Expected<std::string>()> Work,
        ChildLimits Limits = {});

/// The two ends of that, for a caller that starts the child itself.
void send(llvm::Expected<std::string> Result, llvm::raw_ostream &OS);
llvm::Expected<std::string> receive(const llvm::Twine &Failure,
                                    ChildOutcome Outcome);

} // namespace matlens
