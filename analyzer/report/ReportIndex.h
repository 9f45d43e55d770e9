// Opens the JSON of a whole project's report, which runs to hundreds of
// megabytes, without reading it all: first a summary, then one function at a
// time.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens::report {

struct ReportIndex {
  /// It has totals and subprograms, but no nodes, regions, expressions,
  /// decisions or kernel arguments.
  Report Summary;
  /// By function: its text, for functionFromJson().
  std::vector<std::string_view> Details;
};

/// The JSON may have any layout. Nothing if it is no report; fromJson() says
/// why.
std::optional<ReportIndex> indexReport(std::string_view Json);

} // namespace matlens::report
