// Limits as users write them: in flags, and in a JSON file.

#pragma once

#include "analyzer/report/Limits.h"

#include "llvm/Support/Error.h"

namespace matlens {

// WHAT is [FUNCTION:][METRIC][@TARGET]. Each gives nothing for an invalid text.

/// [WHAT=]N or [WHAT=]N%.
std::optional<report::Rule> parseTolerance(llvm::StringRef Text);
/// WHAT=N, where WHAT has a metric.
std::optional<report::Rule> parseBudget(llvm::StringRef Text);
/// WHAT.
std::optional<report::Rule> parseIgnore(llvm::StringRef Text);

llvm::Expected<std::vector<report::Rule>> readRules(const std::string &Path);

} // namespace matlens
