// Joins the reports of several files, machines or targets into one.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens::report {

/// A function that several parts hold stands once, with each of its targets and
/// CPUs once. Where two parts disagree on those, the costlier one stays.
Report merge(std::vector<Report> Parts);

} // namespace matlens::report
