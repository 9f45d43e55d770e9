// isolate() for work whose result is a report, or a part of one.

#pragma once

#include "analyzer/report/Report.h"
#include "analyzer/support/Isolate.h"

namespace matlens {

llvm::Expected<report::Report>
isolateReport(const llvm::Twine &Failure,
              llvm::function_ref<llvm::Expected<report::Report>()> Work,
              ChildLimits Limits = {});

llvm::Expected<report::Lowering>
isolateLowering(const llvm::Twine &Failure,
                llvm::function_ref<llvm::Expected<report::Lowering>()> Work,
                ChildLimits Limits);

} // namespace matlens
