#include "gui/model/ComparisonModel.h"

#include "analyzer/report/tables/Speed.h"
#include "gui/model/ComparisonWords.h"

namespace matlens::gui {
namespace {

using Cell = ComparisonModel::Cell;

constexpr std::span byteMetrics = std::span(report::Metrics).subspan<4, 2>();

const report::Change *changeOf(const report::Diff *diff,
                               const report::RowKey &key) {
  if (!diff)
    return nullptr;
  auto found = std::ranges::find(diff->Changes, key, &report::Change::key);
  return found == diff->Changes.end() ? nullptr : &*found;
}

QString capitalized(const std::string &words) {
  return text(words).left(1).toUpper() + text(words).mid(1);
}

} // namespace

ComparisonModel::ComparisonModel(Session &session) : m_session(session) {
  connect(&session.selection(), &Selection::functionChanged, this,
          &ComparisonModel::refresh);
  connect(&session, &Session::referenceChanged, this,
          &ComparisonModel::refresh);
  connect(&session, &Session::verdictsChanged, this, [this] {
    if (!m_columns.empty())
      emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
  });
}

void ComparisonModel::refresh() {
  const Selection &selection = m_session.selection();
  const report::Function *function = selection.function();
  QStringList targets = function ? selection.targets() : QStringList();
  targets.removeIf([&](const QString &target) {
    return target == "stock" && !loweringFor(function, target) &&
           !m_session.request().targets.contains(target);
  });
  QStringList shown;
  for (const Column &column : m_columns)
    shown << column.key.target();
  shown.removeDuplicates();
  // Choosing a column must not reset the view under the mouse.
  if (function == m_function && m_session.changes() == m_changes &&
      targets == shown)
    return;

  beginResetModel();
  m_run = selection.run();
  m_changes = m_session.changes();
  m_function = function;
  listColumns(targets);
  listRows();
  endResetModel();
}

void ComparisonModel::listColumns(const QStringList &targets) {
  m_columns.clear();
  std::vector<const report::Lowering *> compared;
  for (const QString &target : targets) {
    if (!loweringFor(m_function, target))
      m_columns.push_back({target});
    for (const report::Lowering &own : m_function->Lowerings) {
      if (text(own.Target) != target)
        continue;
      compared.push_back(&own);
      m_columns.push_back({own.key(), &own, shownFor(m_function, own.key()),
                           changeOf(m_changes.get(), keyOf(*m_function, own)),
                           presumedNarrowing(m_function, own.key()),
                           compared.size()});
    }
  }
  m_table = comparison(compared);
}

void ComparisonModel::listRows() {
  m_rows = {{Row::Heading}};
  bool hasCycles = false;
  for (size_t source = 1; source < m_table.Subjects.size(); ++source) {
    Topic about = m_table.Subjects[source].About;
    hasCycles |= about == Topic::Cycles;
    // The heading names the CPU, and verdicts may come later than the report.
    if (about != Topic::Cpu && about != Topic::Verdict)
      m_rows.push_back({about == Topic::Cycles ? Row::Cycles : Row::Shared,
                        capitalized(m_table.Figures.Rows[source][0].Text),
                        source});
  }
  if (!hasCycles)
    m_rows.push_back({Row::Cycles, "Cycles (model)"});
  if (std::ranges::any_of(m_columns, [](const Column &column) {
        return column.shown && column.shown->Scalar;
      }))
    m_rows.push_back({Row::Loops, "Against loops"});
  m_rows.push_back({Row::Verdict, "Verdict"});
  m_rows.push_back({Row::Notes, "Why"});
}

std::multimap<uint64_t, QString>
ComparisonModel::ranking(std::span<const report::Metric> metrics) const {
  std::multimap<uint64_t, QString> order;
  for (const Column &column : m_columns) {
    if (!column.shown || !column.presumed.isEmpty())
      continue;
    report::Figure sum{0, report::Certainty::Counted};
    for (const report::Metric &metric : metrics)
      sum = sum + figureOf(*column.shown,
                           std::string(column.shown->AllWork ? "whole." : "") +
                               metric.Name);
    if (sum.known())
      order.insert({sum.Value, column.key.target()});
  }
  return order;
}

QString ComparisonModel::fewest(std::span<const report::Metric> metrics,
                                const QString &noun) const {
  std::multimap<uint64_t, QString> order = ranking(metrics);
  auto next =
      order.empty() ? order.end() : order.upper_bound(order.begin()->first);
  if (next == order.end())
    return {};
  QStringList winners;
  for (auto winner = order.begin(); winner != next; ++winner)
    winners << targetTitle(winner->second);
  bool isAssumed =
      std::ranges::any_of(lowerings(), &report::Lowering::restsOnAssumption);
  return QString("Fewest %1: %2 (%5%3; next %5%4).")
      .arg(noun, winners.join(" and "), grouped(order.begin()->first),
           grouped(next->first), isAssumed ? "~" : "");
}

std::vector<const report::Lowering *> ComparisonModel::lowerings() const {
  std::vector<const report::Lowering *> all;
  for (const Column &column : m_columns)
    if (column.own && !column.own->isDeclined())
      all.push_back(column.own);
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
  auto spell = [&](double cycles) {
    return text((winner->IsAssumed ? "~" : "") + inCycles(cycles));
  };
  return QString("Fastest on %1, %2: %3 (%4 cycles%5).")
      .arg(text(winner->Cpu), winner->Measured ? "measured" : "by the model",
           titles.join(" and "), spell(winner->Cycles),
           winner->Next.empty() ? "" : "; next " + spell(winner->NextCycles));
}

QString ComparisonModel::summary() const {
  std::vector<const report::Lowering *> takers = lowerings();
  if (m_columns.size() < 2)
    return {};
  if (takers.empty())
    return "None of these targets takes the function as it stands.";
  if (takers.size() == 1)
    return "Only " + targetTitle(text(takers[0]->Target)) +
           " takes the function as it stands.";
  QString winners = fastest();
  if (winners.isEmpty())
    winners = (fewest(byteMetrics, "bytes") + "  " +
               fewest(OperationMetrics, "operations"))
                  .trimmed();
  if (!winners.isEmpty() || ranking(byteMetrics).size() < 2)
    return winners;
  return "It costs the same on each target that takes it as it stands.";
}

QString ComparisonModel::notice() const {
  if (!m_columns.empty())
    return {};
  if (m_session.isLoading())
    return m_session.request().hasCode() ? "Compiling and lowering…"
                                         : "Reading…";
  if (m_session.selection().run())
    return "No matrix code was found. matlens lists the functions that "
           "compute on arrays of numbers or copy them.";
  return "There are no figures yet. Save the file, change a setting or press "
         "F5 to try again.";
}

Cell ComparisonModel::heading(const Column &column) const {
  Cell cell{targetTitle(column.key.target())};
  cell.toolTip = "--target " + column.key.target();
  if (!column.shown) {
    cell.detail = column.own ? "declined" : "no figures";
    return cell;
  }
  const report::Lowering &lowering = *column.shown;
  QStringList parts;
  if (!column.presumed.isEmpty())
    parts << "only as " + column.presumed;
  else if (lowering.Is == report::Status::Partial)
    parts << "in part";
  if (column.presumed.isEmpty() && !lowering.Narrow.empty())
    parts << text(lowering.Narrow);
  parts << text(lowering.Cpu);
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

Cell ComparisonModel::shared(const Row &row, const Column &column) const {
  const matlens::Cell &source = m_table.Figures.Rows[row.source][column.source];
  const Comparison::Subject &subject = m_table.Subjects[row.source];
  Cell cell{.text = text(source.Text), .toolTip = capitalized(source.Note)};
  if (source.isUnknown() || !column.presumed.isEmpty())
    cell.tone = Cell::Quiet;
  if (source.Is == report::Certainty::Assumed)
    cell.toolTip += "\nIt rests on an assumption; see Why.";
  if (source.Value &&
      (subject.About == Topic::UnitUse || subject.About == Topic::Share)) {
    cell.bar = source.Value;
    cell.isShare = true;
  } else if (source.Value && subject.About != Topic::Speed) {
    addBar(cell, row, column);
    addChange(cell, subject.Gauge, column);
  }
  if (std::ranges::any_of(OperationMetrics, [&](const report::Metric &metric) {
        return subject.Gauge.ends_with(metric.Name);
      }))
    cell.toolTip += '\n' + QString(WidthsDiffer);
  cell.toolTip = cell.toolTip.trimmed();
  return cell;
}

void ComparisonModel::addBar(Cell &cell, const Row &row,
                             const Column &column) const {
  const matlens::Row &cells = m_table.Figures.Rows[row.source];
  double own = *cells[column.source].Value, largest = 0;
  bool beatsOne = false, isBeaten = false;
  for (const Column &other : m_columns) {
    std::optional<double> value = cells[other.source].Value;
    largest = std::max(largest, value.value_or(0));
    if (value && other.presumed.isEmpty()) {
      beatsOne |= own < *value;
      isBeaten |= *value < own;
    }
  }
  cell.bar = largest == 0 ? 0 : own / largest;
  if (cell.tone == Cell::Plain &&
      m_table.Subjects[row.source].About == Topic::Count && beatsOne &&
      !isBeaten)
    cell.tone = Cell::Best;
}

void ComparisonModel::addChange(Cell &cell, const std::string &gauge,
                                const Column &column) const {
  cell.leavesRoomForChange = std::ranges::any_of(m_columns, &Column::change);
  // A change is that of the target's own figures.
  if (!column.change || !column.presumed.isEmpty())
    return;
  for (const report::FigureChange &figure : column.change->Figures)
    if (figure.Metric == gauge && figure.Old && figure.New) {
      cell.detail = relativeChange(*figure.Old, *figure.New);
      cell.hasGrown = figure.New > figure.Old;
      cell.toolTip +=
          '\n' + grouped(*figure.Old) + " in " + m_session.reference().name;
    }
}

Cell ComparisonModel::cycles(const Row &row, const Column &column) const {
  if (row.source != 0) {
    Cell cell = shared(row, column);
    std::optional<report::Winner> winner = report::winnerAmong(lowerings());
    if (winner && !winner->Measured && cell.tone == Cell::Plain &&
        winner->Cpu == column.key.Cpu &&
        std::ranges::count(winner->Targets, column.key.Target))
      cell.tone = Cell::Best;
    return cell;
  }
  const Request &answered = m_session.answered();
  if (column.shown->Kernel || !column.presumed.isEmpty())
    return {};
  if (column.shown->Estimated)
    return {.text = "no model",
            .tone = Cell::Quiet,
            .toolTip = text(column.shown->Estimated->Model)};
  return answered.hasCode() && !answered.whatIf.estimate &&
                 !answered.whatIf.advise
             ? Cell{"Estimate", Cell::Link}
             : Cell{"no estimate", Cell::Quiet};
}

Cell ComparisonModel::verdict(const Column &column) const {
  bool hasCode = m_session.answered().hasCode();
  if (!column.presumed.isEmpty())
    return hasCode ? Cell{"Narrow to " + column.presumed, Cell::Link} : Cell();
  const report::Verification *found = m_session.verdict(column.key);
  if (!found) {
    if (!m_session.canVerify())
      return {hasCode ? "" : "no code to run", Cell::Quiet};
    return m_session.isVerifying() ? Cell{"running…", Cell::Quiet}
                                   : Cell{"Verify", Cell::Link};
  }
  return verdictCell(*found);
}

Cell ComparisonModel::cell(int number, int at) const {
  const Column &column = m_columns[at];
  const Row &row = m_rows[number];
  // Without figures, the reason takes their place.
  if (row.kind != Row::Heading && !column.shown)
    return number == 1 ? reasonsOf(m_function, column) : Cell();
  switch (row.kind) {
  case Row::Heading:
    return heading(column);
  case Row::Shared:
    return shared(row, column);
  case Row::Loops:
    return againstLoops(*column.shown);
  case Row::Cycles:
    return cycles(row, column);
  case Row::Verdict:
    return verdict(column);
  case Row::Notes:
    break;
  }
  return reasonsOf(m_function, column);
}

void ComparisonModel::activate(int row, int at) {
  if (cell(row, at).tone != Cell::Link)
    return;
  WhatIf whatIf = m_session.request().whatIf;
  if (m_rows[row].kind == Row::Cycles)
    whatIf.estimate = true;
  else if (!m_columns[at].presumed.isEmpty())
    whatIf.options["narrow"] = m_columns[at].presumed;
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
  if (orientation == Qt::Horizontal)
    return role == Qt::DisplayRole && size_t(section) < m_columns.size()
               ? targetTitle(m_columns[section].key.target())
               : QVariant();
  if (size_t(section) >= m_rows.size())
    return {};
  if (role == Qt::TextAlignmentRole && m_rows[section].kind == Row::Notes)
    return int(Qt::AlignLeft | Qt::AlignTop);
  return role == Qt::DisplayRole ? m_rows[section].title : QVariant();
}

} // namespace matlens::gui
