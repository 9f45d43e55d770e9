// SARIF 2.1.0, which code review tools show beside the source. It keeps to what
// GitHub's code scanning documents.

#pragma once

#include "analyzer/render/SourceReader.h"
#include "analyzer/report/gate/Diff.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

/// Costs, declined decisions, advice, warnings and verdicts other than `ok`.
void printSarif(const report::Report &R, SourceReader Read,
                llvm::raw_ostream &OS);
/// The findings.
void printSarif(const report::Diff &D, SourceReader Read,
                llvm::raw_ostream &OS);

} // namespace matlens
