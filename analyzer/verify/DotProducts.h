// Lets code with x86's dot-product instructions run on a host without them.

#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace matlens::run {

/// Spells out, in plain IR, each such instruction that the JIT cannot use.
void emulateMissingDotProducts(llvm::Module &M);

} // namespace matlens::run
