// The file that `check` compares with. It has no line numbers and no wording of
// ours, so it changes only when a count, an expression or a decision does.

#pragma once

#include "analyzer/report/Summary.h"

#include "llvm/Support/Error.h"

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace matlens {

struct Baseline {
  std::string Matlens;
  std::string Llvm;
  /// Of the host that wrote it; inputs that name no triple keep this one.
  std::string DefaultTriple;
  report::Settings MadeWith;
  std::vector<report::Summary> Functions;
  /// The files that were compiled. Recorded only if a function lies in none of
  /// them, but in a header that any of them may use.
  std::vector<std::string> Inputs;
};

Baseline baselineOf(const report::Report &R, std::string DefaultTriple);

bool isBaseline(const llvm::MemoryBuffer &File);
llvm::Expected<Baseline> readBaseline(const llvm::MemoryBuffer &File);
std::string printBaseline(const Baseline &B);

} // namespace matlens
