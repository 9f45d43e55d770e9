// Modules for the verifier's tests, and LLVM's own pass as a lowering that is
// independent of this project.

#pragma once

#include "analyzer/verify/Verify.h"

#include "llvm/IR/Module.h"

#include <gtest/gtest.h>

namespace matlens::test {

using ModulePtr = std::unique_ptr<llvm::Module>;

ModulePtr parse(llvm::StringRef IR);
/// IR as it stands, or source through clang. The path is from the project root.
ModulePtr load(llvm::StringRef Path, llvm::StringRef Level = "-O2");
ModulePtr compile(llvm::StringRef CSource, llvm::StringRef Level = "-O2");
ModulePtr lowerWithLLVM(const llvm::Module &M,
                        llvm::ArrayRef<llvm::StringRef> Flags = {});

/// Runs LLVM's `opt` on IR, with these arguments.
ModulePtr optimize(llvm::StringRef IR,
                   llvm::ArrayRef<llvm::StringRef> Arguments);
/// SPIR-V for Vulkan 1.3 that has passed `spirv-val`.
std::string assemble(llvm::StringRef Assembly);
/// The text with every From replaced, of which there must be one at least.
std::string edited(llvm::StringRef Text, llvm::StringRef From,
                   llvm::StringRef To);

/// Verifies LLVM's lowering of `f`.
report::Verification verifyLLVM(const llvm::Module &M,
                                const VerifyOptions &Opts = {});
/// Verifies LLVM's lowering of `f` after its one From has been replaced by To.
report::Verification verifyEdit(llvm::StringRef IR, llvm::StringRef From,
                                llvm::StringRef To,
                                const VerifyOptions &Opts = {});

testing::AssertionResult isOk(const report::Verification &V);
/// Also checks that the reason matches a regular expression.
testing::AssertionResult isWrong(const report::Verification &V,
                                 llvm::StringRef Reason);
testing::AssertionResult isNotRun(const report::Verification &V,
                                  llvm::StringRef Reason);

} // namespace matlens::test
