// The code that a target ships: lowered, and then optimized by the rest of
// clang's pipeline.

#pragma once

#include "analyzer/driver/Request.h"

#include "llvm/ADT/StringSet.h"

namespace matlens {

/// Whether the target's code is for a CPU, and so goes through that pipeline.
bool isOptimized(std::string_view TargetName);

/// The functions that have matrix types, or call one that does.
llvm::StringSet<> findUsersOfMatrixTypes(const llvm::Module &M);

/// Nothing unless the function is past the request's limit for `stock`.
std::optional<std::string> whyTooLargeForStock(const llvm::Function &F,
                                               const Request &Asked);

/// Gives bitcode. \p In stays as it is. The functions \p Without get no code,
/// nor do those on which LLVM's matrix pass fails.
llvm::Expected<std::string> ship(const Input &In, const Request &Asked,
                                 const std::string &TargetName,
                                 llvm::StringSet<> Without = {});

} // namespace matlens
