// A survey of remarks in each of its formats. Symbols are demangled, except in
// records that go to other tools.

#pragma once

#include "analyzer/input/remarks/Survey.h"

#include "llvm/Remarks/RemarkFormat.h"

namespace matlens {

void printText(const Survey &S, const RemarkQuery &Q, llvm::raw_ostream &OS);
void printJson(const Survey &S, const RemarkQuery &Q, llvm::raw_ostream &OS);
void printCsv(const Survey &S, const RemarkQuery &Q, llvm::raw_ostream &OS);
void printRecords(const Survey &S, llvm::remarks::Format Format,
                  llvm::raw_ostream &OS);

} // namespace matlens
