// The file in which `bench --tune` keeps its winners.

#pragma once

#include "analyzer/report/Report.h"
#include "lowering/support/Options.h"

#include "llvm/Support/Error.h"

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace matlens {

bool isTuningFile(const llvm::MemoryBuffer &File);
llvm::Expected<Tuning> readTuning(const std::string &Path);

/// One entry a line, sorted.
std::string printTuning(Tuning Entries);

/// Puts what was found for \p F in place of the entries for the same products.
/// Other builds of it, and other functions of its name, keep theirs.
void replaceTuning(Tuning &Entries, const report::Function &F);

} // namespace matlens
