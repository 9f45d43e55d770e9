// Tries each change that a user could make, and lists those that pay.

#pragma once

#include "analyzer/input/LoweringRequest.h"
#include "analyzer/report/Report.h"

namespace matlens {

/// Changes the function, or the request, as a user would.
using Edit =
    std::function<llvm::Error(Input &, llvm::Function &, LoweringRequest &)>;

/// Lowers a copy of the function after an edit, for the target under advice.
using Replan = llvm::function_ref<llvm::Expected<report::Lowering>(
    const Edit &, bool WithEstimate)>;

/// \p Now is how \p Described is lowered without any change.
std::vector<report::Advice> advise(const Input &In,
                                   const LoweringRequest &Asked,
                                   const report::Function &Described,
                                   const report::Lowering &Now, Replan Try);

} // namespace matlens
