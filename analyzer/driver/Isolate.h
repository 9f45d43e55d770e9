// Work on a user's file runs in a child, so that a crash or a fatal error
// inside LLVM is one message about that file.

#pragma once

#include "analyzer/report/Report.h"
#include "analyzer/support/Child.h"

#include "llvm/Support/Error.h"

namespace matlens {

/// The work's own errors come back as they were printed. If the child dies, the
/// error is \p Failure and the cause.
llvm::Expected<std::string>
isolate(const llvm::Twine &Failure,
        llvm::function_ref<llvm::Expected<std::string>()> Work,
        ChildLimits Limits = {});

llvm::Expected<report::Report>
isolateReport(const llvm::Twine &Failure,
              llvm::function_ref<llvm::Expected<report::Report>()> Work,
              ChildLimits Limits = {});

llvm::Expected<report::Lowering>
isolateLowering(const llvm::Twine &Failure,
                llvm::function_ref<llvm::Expected<report::Lowering>()> Work,
                ChildLimits Limits);

/// The two ends of isolateReport, for a caller that starts the child itself.
void sendReport(llvm::Expected<report::Report> Result, llvm::raw_ostream &OS);
llvm::Expected<report::Report> receiveReport(const llvm::Twine &Failure,
                                             ChildOutcome Outcome);

} // namespace matlens
