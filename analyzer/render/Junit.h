// JUnit XML, with one test case for each function and target.

#pragma once

#include "analyzer/report/gate/Diff.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace matlens {

void printJunit(const report::Report &R, llvm::raw_ostream &OS);
void printJunit(const report::Diff &D, llvm::raw_ostream &OS);

} // namespace matlens
