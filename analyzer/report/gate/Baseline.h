// The file that `check` compares with. It has no line numbers and no wording of
// ours, so it changes only when the code or its counts do.

#pragma once

#include "analyzer/report/gate/Summary.h"

#include "analyzer/support/Json.h"

namespace matlens::report {

struct Baseline {
  std::string Matlens;
  std::string Llvm;
  /// Of the host that wrote it; inputs that name no triple keep this one.
  std::string DefaultTriple;
  Settings MadeWith;
  std::vector<Summary> Functions;
  /// The files that were compiled. Recorded only if a function lies in none of
  /// them, but in a header that any of them may use.
  std::vector<std::string> Inputs;
};

Baseline baselineOf(const Report &R, std::string DefaultTriple);

bool isBaseline(std::string_view Json);
Baseline readBaseline(const JsonCursor &Top);
std::string printBaseline(const Baseline &B);

} // namespace matlens::report
