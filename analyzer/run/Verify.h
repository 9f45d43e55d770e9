// Runs a lowered function against the literal reading of its original, on
// seeded data and with no driver from the user. docs/verify.md has the rules.

#pragma once

#include "analyzer/Parameters.h"
#include "analyzer/report/Verification.h"
#include "lowering/Options.h"

#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace matlens {

struct VerifyOptions {
  uint64_t Seed = 1;
  /// The number of valid cases that `ok` needs.
  unsigned Cases = 24;
  /// For compiling and for all cases together; 0 means none.
  std::chrono::seconds TimeLimit{60};
  Layout Order = Layout::ColumnMajor;
  /// As if every floating-point operation carried the fast-math flag.
  bool Contract = false;
  bool Reassoc = false;
  ParameterValues Parameters;
  /// By argument number, for messages; may be empty.
  std::vector<std::string> ParameterNames;
};

/// Forks, so the caller must have no other threads.
report::Verification verify(const llvm::Module &Original,
                            const llvm::Module &Lowered, llvm::StringRef Symbol,
                            const VerifyOptions &Opts);

} // namespace matlens
