// Cuts a module down to some of its functions, and what those use.

#pragma once

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace matlens {

void keepOnly(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Kept);
/// For work on one function, which becomes visible from outside.
llvm::Function &keepOnly(llvm::Module &M, llvm::StringRef Symbol);

/// For `lower --function`. No glob at all keeps everything.
llvm::Error keepSelected(llvm::Module &M, llvm::ArrayRef<std::string> Globs);

} // namespace matlens
