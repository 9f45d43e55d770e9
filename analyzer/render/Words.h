// Phrases and rows that several formats share.

#pragma once

#include "analyzer/render/Table.h"
#include "analyzer/report/Diff.h"

namespace matlens {

/// "bytes_loaded" as "bytes loaded".
std::string label(std::string_view MetricName);
/// "1 file", "2 files".
std::string counted(size_t Count, const std::string &Noun);
std::string place(const std::string &File, unsigned Line);
std::string machine(const report::Lowering &L);
std::string inWords(const report::Counts &C);
/// "-" where the lowering has no such figure.
std::string figure(const report::Lowering &L, const report::Metric &M);
std::string unitUse(const report::Lowering &L);
std::string verdictName(const report::Verification &V);
std::string evidence(const report::Verification &V);

/// A kind, such as "assumed" or "declined", and a sentence.
struct Note {
  std::string Kind, Text;
  report::Location Where;
};
/// Warnings and assumptions.
std::vector<Note> caveats(const report::Lowering &L);
std::vector<Note> decisions(const report::Lowering &L);

struct Entry {
  const report::Function *F;
  const report::Lowering *L;
};
std::vector<Entry> costliestFirst(const report::Report &R);

/// The lowerings of one function, side by side.
struct Comparison {
  /// A heading, then one row for each figure.
  std::vector<Row> Rows;
  /// What each column after the first shows; null where a target declined.
  std::vector<const report::Lowering *> Columns;
  std::vector<std::string> Notes;
};
Comparison comparison(const report::Function &F);
inline constexpr const char *WidthsDiffer =
    "Operations of different widths do not compare; bytes do.";

/// "Failed: 1 regressed, 2 improved, 9 unchanged".
std::string verdict(const report::Diff &D);
/// "96 → 352", or the one figure if it is the same or has only one side.
std::string figure(const report::Change &C, std::string_view MetricName);
/// The metrics that every change shows, and any other that changed.
std::vector<std::string> metricsToShow(const report::Diff &D);

} // namespace matlens
