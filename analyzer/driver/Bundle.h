// One file after all compiling and before any counting: its code at the
// engine's point, and as it ships for each target.

#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace matlens {

/// The names of a bundle's parts. Each target names its own bitcode, unless it
/// has failed. The part AsBuiltTarget holds the name of a target.
namespace part {
inline constexpr llvm::StringLiteral
    Source = "source",
    StockSource = "source without plugin", Defines = "defines", Needs = "needs",
    /// Those that no library of the system has.
    Expects = "expects";
inline std::string failureOf(llvm::StringRef Target) {
  return ("failure of " + Target).str();
}
} // namespace part

/// Its parts lie in the bytes that it was read from.
using Bundle = llvm::StringMap<llvm::StringRef>;

void addPart(std::string &Bytes, llvm::StringRef Name, llvm::StringRef Content);
Bundle readBundle(llvm::StringRef Bytes);

std::string bitcodeOf(const llvm::Module &M);
/// The bodies of its functions are read when they are materialized.
std::unique_ptr<llvm::Module> openBitcode(llvm::StringRef Bitcode,
                                          llvm::StringRef Path,
                                          llvm::LLVMContext &Context);
/// Null unless \p M has a body for it, under this or another name.
const llvm::Function *findDefinition(const llvm::Module &M,
                                     llvm::StringRef Symbol);

/// Gives a function that another file defines, from that part of its bundle.
using Linker = std::function<const llvm::Function *(llvm::StringRef Part,
                                                    llvm::StringRef Symbol)>;

} // namespace matlens
