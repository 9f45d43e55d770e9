// The tables that several formats share.

#pragma once

#include "analyzer/render/Words.h"

namespace matlens {

/// One row for each entry, in their order.
Table countTable(std::span<const Entry> Entries);
Table subprogramTable(const report::Lowering &L);
Table argumentTable(const report::Launch &K);
Table verdictTable(const report::Report &R);
/// The functions that changed, or else the others.
Table changeTable(const report::Diff &D, bool Unchanged = false);

/// The lowerings of one function, side by side.
struct Comparison {
  Table Figures;
  /// What each column after the first shows; null where a target declined.
  std::vector<const report::Lowering *> Columns;
  std::vector<std::string> Notes;
};
Comparison comparison(const report::Function &F);
inline constexpr const char *WidthsDiffer =
    "Operations of different widths do not compare; bytes do.";

} // namespace matlens
