// Finds out which regions of the lowered code have run. Agreeing with the
// original says nothing about one that no case has reached.

#pragma once

#include "llvm/Support/Error.h"

#include <map>
#include <string>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace matlens::run {

/// Says that region \p Id has run if \p I has. \p Name is for a message, as in
/// "the product at line 7".
void markRegion(llvm::Instruction &I, unsigned Id, llvm::StringRef Name);
void unmarkRegions(llvm::Function &F);

class RegionLog {
public:
  /// Has each marked instruction report here.
  void addProbes(llvm::Function &F);

  /// Ends a run. What ran in it counts only if it \p IsEvidence.
  void endRun(bool IsEvidence);
  /// The names of those that have not run yet, as a list; empty if all have.
  std::string missing() const;
  bool anyHasRun() const;

private:
  struct Region {
    std::string Name;
    /// The code stores to the first.
    bool RanNow = false, HasRun = false;
  };
  std::map<unsigned, Region> Regions;
};

/// The error names the regions that no valid case has reached.
llvm::Error checkAllRan(const RegionLog &Log, unsigned Cases);

} // namespace matlens::run
