// The memory that a timed function works on.
//
// Nothing says how large a buffer must be, so each is a wide range of addresses
// whose pages appear, filled, when the function first touches them.

#pragma once

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"

#include <map>
#include <vector>

namespace llvm {
class Function;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace matlens {

class Buffers {
public:
  /// Finds out what \p F loads through its pointers. Numbers are 1, which stays
  /// clear of denormals; a loaded bound or stride is AssumedBound, and a loaded
  /// pointer leads to a further buffer.
  explicit Buffers(const llvm::Function &F);

  /// Gives the address for each argument, by its number. It takes over this
  /// process's memory faults, so it belongs in a child.
  llvm::Expected<std::vector<void *>> install() const;

private:
  /// A number, or else the address of a buffer.
  struct Content {
    uint64_t Bits = 0;
    unsigned Bytes = 1;
    std::optional<unsigned> Pointee;
  };
  struct Buffer {
    /// Repeated all over it.
    std::optional<Content> Fill;
    /// By offset.
    std::map<int64_t, Content> Fields;
  };

  void noteLoad(const llvm::Instruction &Load, bool Steers);
  bool fillPages(uintptr_t Address) const;

  /// Those of the arguments come first.
  std::vector<Buffer> All;
  llvm::DenseMap<const llvm::Value *, unsigned> ByPointer;
};

} // namespace matlens
