// A report as JSON, and back.

#pragma once

#include "analyzer/report/Report.h"

#include <string_view>
#include <variant>

namespace matlens::report {

std::string toJson(const Report &R);

/// The report, or why the text is not one.
std::variant<Report, std::string> fromJson(std::string_view Text);

} // namespace matlens::report
