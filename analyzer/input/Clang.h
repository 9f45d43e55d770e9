// Has clang turn C and C++ into unoptimized IR.

#pragma once

#include "analyzer/input/Input.h"

#include "llvm/ADT/ArrayRef.h"

namespace matlens {

llvm::StringRef clangPath();

/// By its extension, or because the flags name a language.
bool isSourceFile(llvm::StringRef Path, llvm::ArrayRef<std::string> ClangFlags);
Layout layoutFromFlags(llvm::ArrayRef<std::string> ClangFlags);
bool asksForDebugInfo(llvm::ArrayRef<std::string> ClangFlags);

/// Clang's own messages go to standard error.
llvm::Expected<std::unique_ptr<llvm::Module>>
compileSource(const std::string &Path, const InputOptions &Opts,
              llvm::LLVMContext &Context);

} // namespace matlens
