// What a profile says of a module's source: how often each function was called,
// each place ran and each loop went round. It travels as metadata that no pass
// reads, so the code stays what it is without a profile.

#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace llvm {
class BasicBlock;
class DILocation;
class Function;
class Module;
} // namespace llvm

namespace matlens {

/// \p Weighted is the same source, as clang's front end or LLVM's pass has
/// annotated it from a profile.
void recordProfile(llvm::Module &Weighted, bool IsFromFrontEnd,
                   llvm::Module &Into);

/// Nothing if the profile lacks the function, or is of another version of it.
std::optional<uint64_t> profiledCalls(const llvm::Function &F);

/// Over the whole run.
struct LoopProfile {
  uint64_t Entries = 0, Iterations = 0;
  /// The entries that did not end on the loop's own test.
  uint64_t EarlyExits = 0;

  double trips() const { return double(Iterations) / double(Entries); }
};
/// Nothing for a loop that never ran.
std::optional<LoopProfile> profileOfLoop(const llvm::Module &M,
                                         const llvm::DILocation *Start);

/// For each of \p Sides, which follow \p Fork, the share of the runs that took
/// it. Empty if that cannot be told.
llvm::SmallVector<double, 2>
sharesOf(const llvm::BasicBlock &Fork,
         llvm::ArrayRef<const llvm::BasicBlock *> Sides);

} // namespace matlens
