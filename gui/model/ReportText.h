// Reads a report's JSON fast enough for a whole project, whose text runs to
// hundreds of megabytes.

#pragma once

#include "analyzer/report/Report.h"

#include <variant>

namespace matlens::gui {

/// An outline leaves out nodes, regions, expressions and kernel arguments,
/// which are three quarters of the text.
enum class Detail { Outline, Whole };

/// The report, or why the text is not one. Text that another tool has laid out
/// is read whole, and on one core.
std::variant<report::Report, std::string> readReport(std::string_view json,
                                                     Detail detail);

} // namespace matlens::gui
