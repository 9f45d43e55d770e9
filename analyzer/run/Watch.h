// Checks each access of the lowered code as it happens. Guard pages miss a read
// between two columns, and most CPUs forgive a false claim of alignment.

#pragma once

#include "analyzer/run/Memory.h"

#include <functional>

namespace llvm {
class Module;
} // namespace llvm

namespace matlens::run {

struct Watcher {
  /// As the literal reading left it.
  Memory &Mem;
  /// Hears of a bad access before it happens, and must not return.
  std::function<void(const std::string &)> Object;
  /// If set, hears of each access to a buffer that is allowed.
  std::function<void(Span, bool Writes)> Witness;

  /// For an access that an emulator makes. Local is empty unless it addresses
  /// one.
  void check(Span Accessed, bool Writes, Span Local);
};

/// Also fills each local with garbage at first and when its lifetime ends. The
/// code refers to W.
void watchAccesses(llvm::Module &Program, Watcher &W);

} // namespace matlens::run
