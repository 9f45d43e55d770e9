// Checks each access of the lowered code as it happens. Guard pages miss a read
// between two columns, and most CPUs forgive a false claim of alignment.

#pragma once

#include "analyzer/verify/Memory.h"
#include "analyzer/verify/Regions.h"

#include <functional>

namespace llvm {
class IRBuilderBase;
class Module;
class Value;
} // namespace llvm

namespace matlens::run {

struct Watcher {
  /// As the literal reading left it.
  Memory &Mem;
  /// Hears of a bad access before it happens, and must not return.
  std::function<void(const std::string &)> Object;
  /// If set, hears of each access to a buffer that is allowed.
  std::function<void(Span, bool Writes)> Witness;
  RegionLog Regions;

  /// For an access that an emulator makes. Local is empty unless it addresses
  /// one.
  void check(Span Accessed, bool Writes, Span Local);
};

/// The start and the size of the local that \p Pointer addresses, as i64. Both
/// are 0 if it addresses none.
std::pair<llvm::Value *, llvm::Value *> localOf(llvm::IRBuilderBase &B,
                                                llvm::Value *Pointer);

/// Also fills each local with garbage at first and when its lifetime ends, and
/// has the regions report that they run. The code refers to W.
void watchAccesses(llvm::Module &Program, Watcher &W);

} // namespace matlens::run
