// A report or a diff as JSON, and back.

#pragma once

#include "analyzer/report/gate/Diff.h"

#include <string_view>
#include <variant>

namespace matlens::report {

std::string toJson(const Report &R);
/// Without layout, which is quicker to write and to read.
std::string toJsonLine(const Report &R);
std::string toJson(const Diff &D);
std::string toJson(Outline O);

/// The report, or why the text is not one.
std::variant<Report, std::string> fromJson(std::string_view Text);
/// One element of a report's "functions"; nothing if it is damaged.
std::optional<Function> functionFromJson(std::string_view Text);
std::optional<Outline> outlineFromJson(std::string_view Text);

} // namespace matlens::report
