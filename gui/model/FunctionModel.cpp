#include "gui/model/FunctionModel.h"

#include "analyzer/report/tables/Speed.h"
#include "gui/model/Changes.h"

namespace matlens::gui {

static uint64_t rounded(double number) {
  return uint64_t(std::min(number + 0.5, 1e19));
}

void FunctionModel::setCosts(RunPointer run, const Measure &measure) {
  if (run == m_run && &measure == m_measure)
    return;
  beginResetModel();
  m_run = std::move(run);
  m_measure = &measure;
  rebuild();
  endResetModel();
}

void FunctionModel::setChanges(std::shared_ptr<const report::Diff> changes) {
  if (changes == m_changes)
    return;
  beginResetModel();
  m_changes = std::move(changes);
  rebuild();
  endResetModel();
}

void FunctionModel::rebuild() {
  m_rows.assign(1, {});
  m_functionRows.clear();
  m_hasProfile =
      m_run && std::ranges::any_of(m_run->standings, [](const Standing &own) {
        return own.Calls.has_value();
      });
  if (m_run)
    for (const report::Function &function : m_run->report.Functions)
      addFunction(function);
  if (m_run && m_changes)
    for (const report::Change &change : m_changes->Changes) {
      const report::Function *function = m_run->find(change);
      if (!function || change.Is == report::Trend::Removed)
        continue;
      Row &row = m_rows[m_functionRows[m_run->numberOf(*function)]];
      if (change.Target != standing(row).Basis.Target)
        continue;
      row.change = operationsIn(change);
      if (row.change)
        row.keys[Change] = standing(row).inAll(double(row.change->second) -
                                               double(row.change->first));
    }
  m_largest = {};
  for (int id : m_functionRows)
    for (int column : {Work, Cycles})
      m_largest[column] = std::max(m_largest[column], m_rows[id].keys[column]);
  arrange();
}

void FunctionModel::addFunction(const report::Function &function) {
  int first = m_rows.size();
  m_functionRows.push_back(first);
  size_t number = m_run->numberOf(function);
  const Standing &own = m_run->standings[number];
  // One that the profile lacks cannot be ranked beside those that it has.
  double calls = m_hasProfile ? double(own.Calls.value_or(0)) : 1;
  Row &row =
      m_rows.emplace_back(Row{text(m_run->shortNames[number]), 0, {&function}});
  row.keys[Work] = calls * double(m_measure->of(own.Work));
  row.keys[Cycles] = calls * own.Cycles.value_or(0);
  if (!own.Best.empty())
    row.keys[Gain] = row.keys[Cycles] * (1 - 1 / *own.SpeedUp);
  row.keys[Known] = own.Understood;

  auto basis =
      std::ranges::find(function.Lowerings, own.Basis, &report::Lowering::key);
  if (basis == function.Lowerings.end() || !basis->AllWork)
    return;
  for (const report::Callee &callee : basis->AllWork->Subprograms)
    if (callee.Parent)
      m_rows
          .emplace_back(Row{
              text(callee.Name),
              first + int(*callee.Parent),
              {&function, callee.IsLibrary ? callee.CalledAt : callee.Where}})
          .keys[Work] =
          calls * double(m_measure->of(asCounts(callee.Inclusive)));
}

void FunctionModel::setFilter(const QString &filter) {
  beginResetModel();
  m_filter = filter.trimmed();
  arrange();
  endResetModel();
}

void FunctionModel::showQuietOnes(bool shown) {
  beginResetModel();
  m_showsQuietOnes = shown;
  arrange();
  endResetModel();
}

void FunctionModel::sort(int column, Qt::SortOrder order) {
  beginResetModel();
  m_sortColumn = column;
  m_order = order;
  arrange();
  endResetModel();
}

void FunctionModel::arrange() {
  m_quietOnes = 0;
  for (int id = 0; Row &row : m_rows) {
    row.children.clear();
    row.position = -1;
    bool isShown = id != 0;
    if (id != 0 && row.parent == 0) {
      const report::Function &function = *row.item.function;
      bool isQuiet = !row.change && (standing(row).hasNothingToSay() ||
                                     (m_hasProfile && !function.Calls));
      m_quietOnes += isQuiet;
      isShown =
          m_filter.isEmpty()
              ? !isQuiet || m_showsQuietOnes
              : text(function.Name).contains(m_filter, Qt::CaseInsensitive) ||
                    text(function.File).contains(m_filter, Qt::CaseInsensitive);
    }
    if (isShown)
      m_rows[row.parent].children.push_back(id);
    ++id;
  }
  auto precedes = [this](int first, int second) {
    const Row &a = m_rows[first], &b = m_rows[second];
    std::partial_ordering order =
        m_sortColumn == Name
            ? a.name.compare(b.name, Qt::CaseInsensitive) <=> 0
            : std::abs(a.keys[m_sortColumn]) <=> std::abs(b.keys[m_sortColumn]);
    if (std::is_eq(order))
      return std::pair(-a.keys[Work], first) < std::pair(-b.keys[Work], second);
    return std::is_lt(order) == (m_order == Qt::AscendingOrder);
  };
  for (Row &row : m_rows) {
    std::ranges::sort(row.children, precedes);
    for (int position = 0; int child : row.children)
      m_rows[child].position = position++;
  }
}

const Standing &FunctionModel::standing(const Row &row) const {
  return m_run->standings[m_run->numberOf(*row.item.function)];
}

FunctionModel::Item FunctionModel::item(const QModelIndex &index) const {
  return m_rows[index.internalId()].item;
}

QModelIndex FunctionModel::find(const report::Function *function) const {
  return function ? indexOf(m_functionRows[m_run->numberOf(*function)])
                  : QModelIndex();
}

QModelIndex FunctionModel::indexOf(int id) const {
  int position = m_rows[id].position;
  return position < 0 ? QModelIndex() : createIndex(position, 0, id);
}

QModelIndex FunctionModel::index(int row, int column,
                                 const QModelIndex &parent) const {
  if (!hasIndex(row, column, parent))
    return {};
  return createIndex(row, column, m_rows[parent.internalId()].children[row]);
}

QModelIndex FunctionModel::parent(const QModelIndex &child) const {
  return indexOf(m_rows[child.internalId()].parent);
}

int FunctionModel::rowCount(const QModelIndex &parent) const {
  return parent.column() > 0 ? 0 : m_rows[parent.internalId()].children.size();
}

QString FunctionModel::spell(const Row &row, int column) const {
  const Standing &own = standing(row);
  auto figure = [&](bool isIncomplete) {
    return (own.IsAssumed ? "~" : "") + compact(rounded(row.keys[column])) +
           (isIncomplete ? "+" : "");
  };
  if (column == Name)
    return row.name;
  if (row.parent != 0)
    return column == Work ? figure(false) : "";
  switch (column) {
  case Work:
    return figure(!own.NotCounted.empty());
  case Cycles:
    return own.Cycles ? figure(own.CyclesLackCallees) : "";
  case Gain:
    return !own.Best.empty() ? text(asSpeedUp(*own.SpeedUp)).section(' ', 0, 0)
           : own.SpeedUp     ? "none"
                             : "";
  case Change:
    return row.change ? relativeChange(row.change->first, row.change->second)
                      : "";
  default:
    return text(asPercent(own.Understood, 0));
  }
}

QString FunctionModel::toolTip(const Row &row) const {
  if (row.parent != 0)
    return row.name;
  const report::Function &function = *row.item.function;
  const Standing &own = standing(row);
  QStringList lines{text(function.title()),
                    text(place(function.File, function.Line)),
                    "One call: " + inWords(own.Work)};
  if (own.Calls)
    lines << "Called " + grouped(*own.Calls) + " times in the profile";
  if (own.Cycles)
    lines << text(inCycles(*own.Cycles)) + " cycles a call, by the model";
  if (!own.Best.empty())
    lines << targetTitle(text(own.Best)) + " is " +
                 text(asSpeedUp(*own.SpeedUp));
  lines << "The engine has expression trees for " +
               text(asPercent(own.Understood, 0)) + " of the work";
  if (own.IsAssumed)
    lines << "~ It rests on an assumption";
  if (!own.NotCounted.empty())
    lines << "+ Not counted: " + text(joined(own.NotCounted));
  return lines.join('\n');
}

QVariant FunctionModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const Row &row = m_rows[index.internalId()];
  int column = index.column();
  if (role == Qt::ToolTipRole)
    return plainToolTip(toolTip(row));
  if (role == Qt::DisplayRole)
    return spell(row, column);
  if (role == shareRole && column == Known)
    return row.keys[Known];
  if (role == shareRole && m_largest[column] > 0)
    return row.keys[column] / m_largest[column];
  return {};
}

QVariant FunctionModel::headerData(int section, Qt::Orientation orientation,
                                   int role) const {
  if (orientation != Qt::Horizontal)
    return {};
  if (role == Qt::ToolTipRole)
    return QStringList{
        "",
        "As built, with the callees. ~ is assumed, + lacks calls",
        "By the model, as built",
        "Of the fastest target; it sorts by the cycles that it saves",
        "Of the operations, from the reference",
        "The share of the work that the engine understands"}
        .value(section);
  if (role != Qt::DisplayRole)
    return {};
  return QStringList{"Function", "Work", "Cycles", "Gain", "Change", "Known"}
      .value(section);
}

} // namespace matlens::gui
