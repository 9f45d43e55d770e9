// A report for people. It is coloured if the stream has colours enabled.

#pragma once

#include "analyzer/report/gate/Diff.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

/// The costliest function first, with trees and decisions under each.
void printReport(const report::Report &R, llvm::raw_ostream &OS);

/// One table for each function, with a column for each target.
void printComparison(const report::Report &R, llvm::raw_ostream &OS);

/// The findings, what else changed, and the verdict.
void printDiff(const report::Diff &D, llvm::raw_ostream &OS);

/// One line for each function and target that was timed.
void printTimes(const report::Report &R, llvm::raw_ostream &OS);

/// One line for each function and target that was verified.
void printVerdicts(const report::Report &R, llvm::raw_ostream &OS);

} // namespace matlens
