// Limits as users write them: in flags, and in a JSON file.

#pragma once

#include "analyzer/report/gate/Limits.h"
#include "analyzer/support/Json.h"

namespace matlens::report {

// WHAT is [FUNCTION:][METRIC][@TARGET]. Each gives nothing for an invalid text.

/// [WHAT=]N or [WHAT=]N%.
std::optional<Rule> parseTolerance(std::string_view Text);
/// WHAT=N, where WHAT has a metric.
std::optional<Rule> parseBudget(std::string_view Text);
/// WHAT.
std::optional<Rule> parseIgnore(std::string_view Text);

std::vector<Rule> readRules(const JsonCursor &Top);

} // namespace matlens::report
