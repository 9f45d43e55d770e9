#include "gui/model/ComparisonWords.h"

#include "analyzer/report/tables/Speed.h"

namespace matlens::gui {

using Cell = ComparisonModel::Cell;
using Column = ComparisonModel::Column;

static QString sentence(const std::string &reason) {
  QString words = prose(reason);
  // A leading name such as "int8" keeps its spelling.
  if (std::ranges::all_of(words.section(' ', 0, 0),
                          [](QChar c) { return c.isLower(); }))
    words = words.left(1).toUpper() + words.mid(1);
  return words + '.';
}

Cell timingCell(const report::Timing &found) {
  if (!found.ran())
    return {.text = "not run: " + prose(found.Reason),
            .tone = Cell::Quiet,
            .toolTip = prose(found.Reason)};
  return {
      .text = text(inCycles(found.cycles()) + " (" +
                   inSeconds(found.Nanoseconds) + ")"),
      .toolTip =
          "Cycles and time of one call, on " + text(found.Host) +
          (found.ranAll() ? "" : "; " + prose(found.DidNotRun) + " never ran")};
}

Cell verdictCell(const report::Verification &found) {
  QString reason = prose(found.Reason);
  if (found.Result == report::Verdict::NotRun)
    return {
        .text = "not run: " + reason, .tone = Cell::Quiet, .toolTip = reason};
  if (found.Result == report::Verdict::Wrong)
    return {.text = "✗ wrong: " + reason, .tone = Cell::Bad, .toolTip = reason};
  return {
      .text = "✓ ok, " + text(found.RanOn).section(" (", 0, 0),
      .tone = Cell::Good,
      .toolTip =
          QString("Ran on: %2\n%1 cases against the literal reading, ")
              .arg(found.Cases)
              .arg(text(found.RanOn)) +
          (found.LargestError
               ? QString("largest error %1").arg(*found.LargestError, 0, 'g', 2)
               : "bit-identical")};
}

Cell reasonsOf(const report::Function *function, const Column &column) {
  const report::Lowering *lowering = column.own;
  if (!lowering)
    return {whyNothing(function, column.key), Cell::Quiet};
  QStringList lines;
  auto addDecisions = [&](auto wanted) {
    for (const report::Decision &decision : lowering->Decisions)
      if (wanted(decision))
        lines << sentence(decision.reason());
  };
  if (lowering->isDeclined()) {
    addDecisions([&](const report::Decision &d) {
      return &d == &lowering->Decisions[0] || d.declines(DecisionKind::Unit);
    });
  } else {
    for (const std::string &warning : lowering->Warnings)
      lines << "⚠ " + sentence(warning);
    addDecisions([](auto &d) { return d.declines(DecisionKind::Unit); });
    addDecisions(
        [](auto &d) { return d.Taken && d.Kind == DecisionKind::Unit; });
    addDecisions([](auto &d) { return d.Kind == DecisionKind::Fuse; });
  }
  if (column.shown)
    for (const report::Assumption &assumption : lowering->Assumed)
      lines << (assumption.leavesOutWork()
                    ? sentence(assumption.sentence())
                    : "Assumed " + prose(assumption.sentence()) + '.');
  lines.removeDuplicates();
  constexpr int mostLines = 12;
  QString all = lines.mid(0, mostLines).join('\n');
  return {.text = all,
          .tone = column.shown ? Cell::Quiet : Cell::Plain,
          .toolTip = all};
}

} // namespace matlens::gui
