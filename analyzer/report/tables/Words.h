// Phrases that several formats share.

#pragma once

#include "analyzer/report/gate/Diff.h"
#include "analyzer/report/tables/Table.h"

namespace matlens {

/// Loads, stores, compute and shuffles.
inline constexpr std::span OperationMetrics =
    std::span(report::Metrics).first<4>();

/// "bytes_loaded" as "bytes loaded".
std::string label(std::string_view MetricName);
/// What is said about an input that failed.
std::string unread(const std::string &Input);
/// "+50%"; empty if they are equal, or if \p Old is 0.
std::string percentChange(uint64_t Old, uint64_t New);
std::string place(const std::string &File, unsigned Line);
std::string machine(const report::Lowering &L);
/// The counts of operations, as far as \p L has them.
std::string inWords(const report::Counts &C, const report::Lowering &L);
std::string inWords(const report::Work &Done, const report::Lowering &L);
/// The operations, and those of `flops` and `int_ops` that \p Total has.
std::vector<report::WorkMetric> shownWorkOf(const report::Work &Total);
/// A part of one of the figures of \p L, and as certain as they are.
Cell countIn(const report::Lowering &L, uint64_t Count);
Cell explainedShare(const report::Lowering &L);
/// "6×3", or "m×n" for sizes that are run-time values.
std::string shapeOf(const report::Node &N);
/// One line each for the totals, the matrix unit, the kernel and the speed.
std::vector<std::string> totals(const report::Lowering &L);
Cell figure(const report::Lowering &L, std::string_view GaugeName);
Cell unitUse(const report::Lowering &L);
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
/// Explains the marks on their figures; empty if there are none.
std::string legendOf(std::span<const Entry> Entries);
std::vector<Entry> costliestFirst(const report::Report &R);
bool haveOneMachine(std::span<const Entry> Entries);
std::string titleOf(std::span<const Entry> Entries);
std::string titleOf(const report::Expression &E);
/// Their names, or their number if they are many.
std::string inputsOf(const report::Report &R);

/// "5 ok, 1 wrong, 0 not run", for a report that was verified.
std::string verdict(const report::Report &R);
/// "1 regressed, 2 improved, 9 unchanged".
std::string tally(std::span<const report::Change> Changes);
/// "see the finding at k.c:4", for a function that shares those of others.
std::string sharedFindings(const report::Change &C);
/// The tally after "Passed: ", "Failed: " or "Incomplete: ".
std::string verdict(const report::Diff &D);

} // namespace matlens
