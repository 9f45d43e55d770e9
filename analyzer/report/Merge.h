// Joins the reports of several files, machines or targets into one.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens::report {

/// Each RowKey stands once. Where two parts disagree on one, as two copies of a
/// header's function may, the costlier stays. Builds that agree become one.
Report merge(std::vector<Report> Parts);

} // namespace matlens::report
