// For `lower --count-blocks`: names each block after how often it runs, so that
// IR shows it in its labels and assembly in its comments.

#pragma once

#include "analyzer/driver/Calls.h"

namespace matlens {

class BlockNamer {
public:
  /// Chooses the call of each selected function. \p M is at the engine's point.
  void chooseCalls(const llvm::Module &M, const Request &Asked);
  /// "runs.4096.7" is block 7, which runs 4,096 times in one call.
  void name(llvm::Module &Lowered) const;

private:
  llvm::StringMap<Scenario> Scenarios;
};

} // namespace matlens
