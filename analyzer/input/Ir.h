// Parses and checks textual IR and bitcode.

#pragma once

#include "analyzer/input/Input.h"

namespace matlens {

/// Instructions of a text without debug info are marked with their lines.
llvm::Expected<std::unique_ptr<llvm::Module>>
parseIr(const llvm::MemoryBuffer &File, llvm::LLVMContext &Context);

/// Removes those marks again.
void removePlaceMarks(llvm::Module &M);

} // namespace matlens
