// The tables that several formats share.

#pragma once

#include "analyzer/report/tables/Words.h"

namespace matlens {

/// One row for each entry, in their order.
Table countTable(std::span<const Entry> Entries);
Table subprogramTable(const report::Lowering &L);
Table argumentTable(const report::Launch &K);
Table verdictTable(const report::Report &R);
/// The functions that changed, or else the others.
Table changeTable(const report::Diff &D, bool Unchanged = false);

} // namespace matlens
