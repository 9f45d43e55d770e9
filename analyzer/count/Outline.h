// Takes the outlines of the user's functions before the optimizer blurs their
// lines. They travel as metadata of the module, through the optimizer and into
// other files' counts.

#pragma once

#include "analyzer/count/UserCode.h"
#include "analyzer/report/Outline.h"

#include <optional>

namespace llvm {
class Module;
} // namespace llvm

namespace matlens {

void recordOutlines(llvm::Module &M, const UserCode &Whose);

/// Without its name and place.
std::optional<report::Outline> findOutline(const llvm::Module &M,
                                           llvm::StringRef Symbol);

} // namespace matlens
