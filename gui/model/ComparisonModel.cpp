#include "gui/model/ComparisonModel.h"

#include "analyzer/report/Winner.h"

namespace matlens::gui {
namespace {

using Cell = ComparisonModel::Cell;

const Measure *measureIn(int row) {
  using namespace measure;
  constexpr std::array figures{&bytesLoaded, &bytesStored, &loads,
                               &stores,      &compute,     &shuffles};
  size_t at = row - ComparisonModel::BytesLoaded;
  return at < figures.size() ? figures[at] : nullptr;
}

const report::Change *changeOf(const report::Diff *diff,
                               const report::Function &function,
                               const QString &target) {
  if (diff)
    for (const report::Change &change : diff->Changes)
      if (change.Symbol == function.Symbol && change.File == function.File &&
          text(change.Target) == target)
        return &change;
  return nullptr;
}

Cell unitUse(const report::Lowering &lowering) {
  if (lowering.MatrixOps == 0)
    return {"not used", Cell::Quiet};
  QString count =
      grouped(lowering.MatrixOps) + (lowering.MatrixOps == 1 ? " op" : " ops");
  if (lowering.UnitMacs == 0)
    return {count};
  double use = share(lowering.UsefulUnitMacs, lowering.UnitMacs);
  // Rounding down keeps 100% for no padding at all.
  QString percent = use < 0.01 ? "<1" : QString::number(int(use * 100));
  return {.text = percent + "% in " + count,
          .bar = use,
          .toolTip = QString("The matrix unit performs %1 multiply-adds. %2 of "
                             "them are needed; the rest are padding.")
                         .arg(grouped(lowering.UnitMacs),
                              grouped(lowering.UsefulUnitMacs))};
}

/// What is left of the operations that the loops took as they were written.
Cell againstLoops(const report::Lowering &lowering) {
  if (!lowering.Scalar)
    return {};
  uint64_t before = lowering.Scalar->operations();
  uint64_t after = lowering.Total.operations();
  double ratio = double(std::max(before, after)) /
                 double(std::max<uint64_t>(1, std::min(before, after)));
  return {.text = QString("%1× %2 ops")
                      .arg(ratio < 10 ? QString::number(ratio, 'f', 1)
                                      : grouped(std::llround(ratio)))
                      .arg(after <= before ? "fewer" : "more"),
          .toolTip = "As plain loops: " + inWords(*lowering.Scalar)};
}

/// Measured ones count before those of a model.
std::optional<double> cyclesOf(const report::Lowering &lowering) {
  if (lowering.Timed && lowering.Timed->ran())
    return lowering.Timed->cycles();
  return lowering.Estimated ? lowering.Estimated->Cycles : std::nullopt;
}

QString inCycles(double cycles) {
  return cycles < 100 ? QString::number(cycles, 'f', 1)
                      : grouped(uint64_t(std::min(cycles + 0.5, 1e19)));
}

Cell machineCode(const report::Lowering &lowering) {
  if (!lowering.Estimated)
    return {};
  const report::Estimate &code = *lowering.Estimated;
  return {.text = inBytes(code.CodeBytes) + ", " + grouped(code.Spills) +
                  (code.Spills == 1 ? " spill" : " spills"),
          .toolTip =
              QString("Instructions in one call: %1\nLibrary calls: %2\n"
                      "Stack: %3")
                  .arg(grouped(code.Instructions), grouped(code.LibraryCalls),
                       inBytes(code.StackBytes))};
}

QString sentence(const std::string &reason) {
  QString words = prose(reason);
  // A leading name such as "int8" keeps its spelling.
  if (std::ranges::all_of(words.section(' ', 0, 0),
                          [](QChar c) { return c.isLower(); }))
    words = words.left(1).toUpper() + words.mid(1);
  return words + '.';
}

} // namespace

ComparisonModel::ComparisonModel(Session &session) : m_session(session) {
  connect(&session.selection(), &Selection::functionChanged, this,
          &ComparisonModel::refresh);
  connect(&session, &Session::referenceChanged, this,
          &ComparisonModel::refresh);
  connect(&session, &Session::verdictsChanged, this, [this] {
    if (!m_columns.empty())
      emit dataChanged(index(Verdict, 0), index(Verdict, columnCount() - 1));
  });
}

void ComparisonModel::refresh() {
  const Selection &selection = m_session.selection();
  const report::Function *function = selection.function();
  QStringList targets = function ? selection.targets() : QStringList();
  // Choosing a column must not reset the view under the mouse.
  if (function == m_function && m_session.changes() == m_changes &&
      std::ranges::equal(targets, m_columns, {}, {}, &Column::target))
    return;

  beginResetModel();
  m_run = selection.run();
  m_changes = m_session.changes();
  m_function = function;
  m_columns.clear();
  for (const QString &target : targets)
    m_columns.push_back({target, shownFor(function, target),
                         changeOf(m_changes.get(), *function, target),
                         presumedNarrowing(function, target)});
  endResetModel();
}

std::multimap<uint64_t, QString>
ComparisonModel::ranking(const Measure &measure) const {
  std::multimap<uint64_t, QString> order;
  for (const Column &column : m_columns)
    if (column.shown && column.presumed.isEmpty())
      order.insert({measure.of(column.shown->Total), column.target});
  return order;
}

QString ComparisonModel::fewest(const Measure &measure,
                                const QString &noun) const {
  std::multimap<uint64_t, QString> order = ranking(measure);
  uint64_t least = order.begin()->first;
  auto next = order.upper_bound(least);
  if (next == order.end())
    return {};
  QStringList winners;
  for (auto winner = order.begin(); winner != next; ++winner)
    winners << targetTitle(winner->second);
  return QString("Fewest %1: %2 (%3; next %4).")
      .arg(noun, winners.join(" and "), measure.spell(least),
           measure.spell(next->first));
}

std::vector<const report::Lowering *> ComparisonModel::lowerings() const {
  std::vector<const report::Lowering *> all;
  for (const Column &column : m_columns)
    if (column.shown && column.presumed.isEmpty())
      all.push_back(column.shown);
  return all;
}

bool ComparisonModel::hasEstimates() const {
  return std::ranges::any_of(lowerings(), [](const report::Lowering *lowering) {
    return lowering->Estimated.has_value();
  });
}

QString ComparisonModel::fastest() const {
  std::optional<report::Winner> winner = report::winnerAmong(lowerings());
  if (!winner)
    return {};
  QStringList titles;
  for (const std::string &target : winner->Targets)
    titles << targetTitle(text(target));
  return QString("Fastest on %1, %2: %3 (%4 cycles%5).")
      .arg(text(winner->Cpu), winner->Measured ? "measured" : "by the model",
           titles.join(" and "), inCycles(winner->Cycles),
           winner->Next.empty() ? ""
                                : "; next " + inCycles(winner->NextCycles));
}

QString ComparisonModel::summary() const {
  std::multimap<uint64_t, QString> order = ranking(measure::bytes);
  if (m_columns.size() < 2)
    return {};
  if (order.empty())
    return "None of these targets takes the function as it stands.";
  if (order.size() == 1)
    return "Only " + targetTitle(order.begin()->second) +
           " takes the function as it stands.";
  QString winners = fastest();
  if (winners.isEmpty())
    winners = (fewest(measure::bytes, "bytes") + "  " +
               fewest(measure::operations, "operations"))
                  .trimmed();
  return winners.isEmpty() ? "It costs the same on each target that takes it."
                           : winners;
}

QString ComparisonModel::notice() const {
  if (!m_columns.empty())
    return {};
  if (m_session.isLoading())
    return m_session.request().hasCode() ? "Compiling and lowering…"
                                         : "Reading…";
  if (m_session.selection().run())
    return "No matrix code was found. matlens looks for matrix types, "
           "llvm.matrix intrinsics, matrix-unit instructions and loop nests "
           "that multiply matrices.";
  return "There are no figures yet. Save the file, change a setting or press "
         "F5 to try again.";
}

Cell ComparisonModel::heading(const Column &column) const {
  Cell cell{targetTitle(column.target)};
  cell.toolTip = "--target " + column.target;
  if (!column.shown) {
    cell.detail =
        loweringFor(m_function, column.target) ? "declined" : "no figures";
    return cell;
  }
  const report::Lowering &lowering = *column.shown;
  QStringList parts;
  if (!column.presumed.isEmpty())
    parts << "only as " + column.presumed;
  else if (lowering.Status == "partial")
    parts << "in part";
  if (column.presumed.isEmpty() && !lowering.Narrow.empty())
    parts << text(lowering.Narrow);
  if (column.presumed.isEmpty())
    parts << (lowering.Kernel
                  ? QString("subgroup of %1").arg(lowering.Kernel->SubgroupSize)
                  : text(lowering.Cpu));
  cell.detail = parts.join(" · ");
  if (!column.presumed.isEmpty())
    cell.toolTip += "\nThese figures presume --narrow " + column.presumed;
  cell.toolTip += '\n' + cell.detail + '\n' + text(lowering.Triple);
  if (lowering.Registers != 0)
    cell.toolTip += QString("\n%1-bit vectors; at most %2 of %3 registers")
                        .arg(lowering.VectorBits)
                        .arg(lowering.PeakRegisters)
                        .arg(lowering.Registers);
  return cell;
}

Cell ComparisonModel::figure(const Column &column,
                             const Measure &measure) const {
  if (std::ranges::count(column.shown->Lacks, measure.metric()))
    return {"not in the remarks", Cell::Quiet};
  uint64_t value = measure.of(column.shown->Total), largest = 0;
  for (const Column &other : m_columns)
    if (other.shown)
      largest = std::max(largest, measure.of(other.shown->Total));
  Cell cell{.text = measure.spell(value),
            .bar = share(value, largest),
            .toolTip = measure.title + (": " + grouped(value))};
  std::multimap<uint64_t, QString> order = ranking(measure);
  if (!column.presumed.isEmpty())
    cell.tone = Cell::Quiet;
  else if (value == order.begin()->first && value < order.rbegin()->first)
    cell.tone = Cell::Best;
  cell.leavesRoomForChange = std::ranges::any_of(m_columns, &Column::change);
  if (column.change)
    for (const auto &[metric, old, now] : column.change->Figures)
      if (metric == measure.metric() && old && now) {
        cell.detail = relativeChange(*old, *now);
        cell.hasGrown = now > old;
        cell.toolTip +=
            '\n' + grouped(*old) + " in " + m_session.reference().name;
      }
  if (!measure.isBytes)
    cell.toolTip +=
        "\nOperations of different widths do not compare; bytes do.";
  return cell;
}

Cell ComparisonModel::cycles(const Column &column) const {
  const report::Lowering &lowering = *column.shown;
  const Request &answered = m_session.answered();
  if (lowering.Kernel || !column.presumed.isEmpty())
    return {};
  if (!lowering.Estimated)
    return answered.hasCode() && !answered.whatIf.estimate &&
                   !answered.whatIf.advise
               ? Cell{"Estimate", Cell::Link}
               : Cell{"no estimate", Cell::Quiet};
  std::optional<double> own = cyclesOf(lowering);
  QString model = text(lowering.Estimated->Model);
  if (!own)
    return {.text = "no model", .tone = Cell::Quiet, .toolTip = model};
  double most = 1;
  for (const report::Lowering *other : lowerings())
    most = std::max(most, cyclesOf(*other).value_or(0));
  std::optional<report::Winner> winner = report::winnerAmong(lowerings());
  bool wins = winner && std::ranges::count(winner->Targets, lowering.Target);
  bool isMeasured = lowering.Timed && lowering.Timed->ran();
  return {.text = (isMeasured ? "" : "≈") + inCycles(*own),
          .tone = wins ? Cell::Best : Cell::Plain,
          .bar = *own / most,
          .toolTip = isMeasured
                         ? "Measured on " + text(lowering.Timed->Host)
                         : "By " + model +
                               "\nCycles of different CPUs do not compare."};
}

Cell ComparisonModel::verdict(const Column &column) const {
  bool hasCode = m_session.answered().hasCode();
  if (!column.presumed.isEmpty())
    return hasCode ? Cell{"Narrow to " + column.presumed, Cell::Link} : Cell();
  const report::Verification *found = m_session.verdict(column.target);
  if (!found) {
    if (!m_session.canVerify())
      return {hasCode ? "" : "no code to run", Cell::Quiet};
    return m_session.isVerifying() ? Cell{"running…", Cell::Quiet}
                                   : Cell{"Verify", Cell::Link};
  }
  QString reason = prose(found->Reason);
  if (found->Result == report::Verdict::NotRun)
    return {
        .text = "not run: " + reason, .tone = Cell::Quiet, .toolTip = reason};
  if (found->Result == report::Verdict::Wrong)
    return {.text = "✗ wrong: " + reason, .tone = Cell::Bad, .toolTip = reason};
  return {.text = "✓ ok, " + text(found->RanOn).section(" (", 0, 0),
          .tone = Cell::Good,
          .toolTip =
              QString("Ran on: %2\n%1 cases against the literal reading, ")
                  .arg(found->Cases)
                  .arg(text(found->RanOn)) +
              (found->LargestError ? QString("largest error %1")
                                         .arg(*found->LargestError, 0, 'g', 2)
                                   : "bit-identical")};
}

Cell ComparisonModel::notes(const Column &column) const {
  const report::Lowering *lowering = loweringFor(m_function, column.target);
  if (!lowering)
    return {whyNothing(m_function, column.target), Cell::Quiet};
  QStringList lines;
  auto addDecisions = [&](auto wanted) {
    for (const report::Decision &decision : lowering->Decisions)
      if (wanted(decision))
        lines << sentence(decision.Reason);
  };
  if (lowering->isDeclined()) {
    addDecisions([&](const report::Decision &d) {
      return &d == &lowering->Decisions[0] || (!d.Taken && d.Kind == "unit");
    });
  } else {
    for (const std::string &warning : lowering->Warnings)
      lines << "⚠ " + sentence(warning);
    addDecisions([](auto &d) { return !d.Taken && d.Kind == "unit"; });
    addDecisions([](auto &d) { return d.Taken && d.Kind == "unit"; });
    addDecisions([](auto &d) { return d.Kind == "fuse"; });
    for (const std::string &assumption : lowering->Assumed)
      lines << "Assumed " + prose(assumption) + '.';
  }
  lines.removeDuplicates();
  constexpr int mostLines = 12;
  QString all = lines.mid(0, mostLines).join('\n');
  return {.text = all,
          .tone = column.shown ? Cell::Quiet : Cell::Plain,
          .toolTip = all};
}

Cell ComparisonModel::cell(int row, int at) const {
  const Column &column = m_columns[at];
  if (row == Heading)
    return heading(column);
  // Without figures, the reason takes their place.
  if (!column.shown)
    return row == BytesLoaded ? notes(column) : Cell();
  if (const Measure *measure = measureIn(row))
    return figure(column, *measure);
  if (row == Unit)
    return unitUse(*column.shown);
  if (row == Loops)
    return againstLoops(*column.shown);
  if (row == Cycles)
    return cycles(column);
  if (row == Code)
    return machineCode(*column.shown);
  return row == Verdict ? verdict(column) : notes(column);
}

void ComparisonModel::activate(int row, int at) {
  if (cell(row, at).tone != Cell::Link)
    return;
  WhatIf whatIf = m_session.request().whatIf;
  if (row == Cycles)
    whatIf.estimate = true;
  else if (!m_columns[at].presumed.isEmpty())
    whatIf.narrow = m_columns[at].presumed;
  else
    return m_session.verify();
  m_session.setWhatIf(whatIf);
}

QVariant ComparisonModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
    return {};
  Cell found = cell(index.row(), index.column());
  return role == Qt::DisplayRole ? found.text : plainToolTip(found.toolTip);
}

QVariant ComparisonModel::headerData(int section, Qt::Orientation orientation,
                                     int role) const {
  if (role == Qt::TextAlignmentRole && section == Notes)
    return int(Qt::AlignLeft | Qt::AlignTop);
  if (role != Qt::DisplayRole)
    return {};
  if (orientation == Qt::Horizontal)
    return size_t(section) < m_columns.size()
               ? targetTitle(m_columns[section].target)
               : QVariant();
  if (const Measure *measure = measureIn(section))
    return measure->title;
  return section == Unit      ? "Unit use"
         : section == Loops   ? "Against loops"
         : section == Cycles  ? "Cycles"
         : section == Code    ? "Machine code"
         : section == Verdict ? "Verdict"
         : section == Notes   ? "Why"
                              : "";
}

} // namespace matlens::gui
