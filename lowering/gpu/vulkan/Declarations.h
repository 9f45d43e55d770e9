// The types and constants of a Vulkan module, with the capabilities they need.
// A pointer is a 64-bit integer until an access uses it.

#pragma once

#include "lowering/gpu/vulkan/Assembler.h"

namespace llvm {
class Constant;
class LLVMContext;
class Type;
} // namespace llvm

namespace matlens::spirv {

class Declarations {
public:
  Declarations(Assembler &Out, llvm::LLVMContext &Context);

  Assembler &Out;
  /// The instruction set GLSL.std.450.
  Id Glsl;

  void require(Word Capability);
  Id type(llvm::Type *Ty);
  Id integer(unsigned Bits);
  Id boolean() { return integer(1); }
  Id pointer(Word Storage, Id Pointee);
  /// As the element of a buffer.
  Id stored(llvm::Type *Ty);
  /// A block that is one array of \p Element.
  Id array(llvm::Type *Element);

  Id constant(const llvm::Constant &C);
  Id number(uint64_t Value, unsigned Bits = 32);

private:
  llvm::LLVMContext &Context;
};

} // namespace matlens::spirv
