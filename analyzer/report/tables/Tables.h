// The tables that several formats share.

#pragma once

#include "analyzer/report/tables/Words.h"

namespace matlens {

/// These have one row for each entry, in their order.
Table wholeTable(std::span<const Entry> Entries);
Table countTable(std::span<const Entry> Entries);
/// Those that have something to show beside their whole.
std::vector<Entry> understoodAmong(std::span<const Entry> Entries);
inline constexpr const char *UnderstoodTitle =
    "The matrix operations among them, as the engine emits them";

/// The whole of an entry that has one, as a tree of lines and calls. The rows
/// under a call add up to it.
Table lineTable(Entry E);
Table subprogramTable(const report::Lowering &L);
Table argumentTable(const report::Launch &K);
Table verdictTable(const report::Report &R);
/// The functions that changed, or else the others.
Table changeTable(const report::Diff &D, bool Unchanged = false);

} // namespace matlens
