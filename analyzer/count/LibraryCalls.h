// What the functions of the C and C++ libraries mean for a count.

#pragma once

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace matlens {

/// `memcpy`, `memmove` or `memset`, as an intrinsic or as a call. Its operands
/// are the destination, the source or the byte, and the length.
bool isBlockMove(const llvm::Instruction &I);
bool isBlockCopy(const llvm::Instruction &I);

/// For a call of libm, or of its vector forms: the flops for each element.
/// Otherwise 0.
unsigned mathFlopsOf(const llvm::Instruction &I);

/// Of a function that does no data work.
enum class LibraryEffect {
  Unknown, ///< It is no such function.
  None,
  Allocates,
  AllocatesInto, ///< It stores the new pointer through its first argument.
  BeginsStatic,
  EndsStatic
};
LibraryEffect libraryEffectOf(llvm::StringRef Symbol);

} // namespace matlens
