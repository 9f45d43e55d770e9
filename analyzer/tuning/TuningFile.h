// The file in which `bench --tune` keeps its winners.

#pragma once

#include "analyzer/report/Report.h"
#include "lowering/Options.h"

#include "llvm/Support/Error.h"

namespace matlens {

llvm::Expected<Tuning> readTuning(const std::string &Path);

/// One entry a line, sorted.
std::string printTuning(Tuning Entries);

/// Puts what was found for \p F in place of its entries for the same machine.
void replaceTuning(Tuning &Entries, const report::Function &F);

} // namespace matlens
