// A block whose address is in use stays a block. Inline assembly without any
// instruction is such a use.

#pragma once

namespace llvm {
class BasicBlock;
class CallBase;
} // namespace llvm

namespace matlens {

void pin(llvm::BasicBlock &Block);
bool isPin(const llvm::CallBase &Call);

} // namespace matlens
