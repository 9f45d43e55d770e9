#include "gui/model/FunctionModel.h"

#include <QFont>

namespace matlens::gui {

void FunctionModel::setCosts(RunPointer run, const ColumnKey &column,
                             const Measure &measure) {
  beginResetModel();
  m_run = std::move(run);
  m_measure = &measure;
  m_rows.assign(1, {});
  m_functionRows.clear();
  m_largest = 0;
  if (m_run) {
    std::map<std::string, int> files;
    for (const report::Function &function : m_run->report.Functions) {
      auto [file, isNew] = files.try_emplace(function.File, m_rows.size());
      if (isNew)
        m_rows.push_back({text(function.File)});
      addFunction(function, file->second, column);
    }
  }
  arrange();
  endResetModel();
}

void FunctionModel::addFunction(const report::Function &function, int file,
                                const ColumnKey &column) {
  int first = m_rows.size();
  m_functionRows.push_back(first);
  const report::Lowering *lowering = shownFor(&function, column);
  m_rows.push_back({text(function.title()), file, {&function}});
  if (!lowering) {
    m_rows.back().isDeclined = true;
    return;
  }
  bool isPresumed = lowering != loweringFor(&function, column);
  const std::vector<report::Subprogram> &inlined = lowering->Subprograms;
  report::Counts all = lowering->totalOfAll(), own = all;
  if (lowering->AllWork) {
    own = asCounts(lowering->AllWork->Own);
    own.Macs = all.Macs;
  }
  m_rows.back().inclusive = all;
  m_rows.back().self = inlined.size() < 2 ? own : inlined[0].Self;
  m_rows.back().isIncomplete =
      lowering->AllWork && !lowering->notCounted().empty();
  bool isAssumed = lowering->restsOnAssumption();
  m_rows.back().isPresumed = isPresumed;
  m_rows.back().isAssumed = isAssumed;
  // A function that is called has a row of its own.
  m_rows[file].inclusive +=
      lowering->AllWork && lowering->AllWork->MakesCalls ? own : all;
  m_rows[file].isPresumed |= isPresumed;
  m_rows[file].isAssumed |= isAssumed;
  m_rows[file].isIncomplete |= m_rows.back().isIncomplete;
  m_largest = std::max(m_largest, m_measure->of(all));
  for (unsigned id = 1; id < inlined.size(); ++id)
    m_rows.push_back({.name = text(inlined[id].Name),
                      .parent = first + int(inlined[id].Parent.value_or(0)),
                      .item = {&function, id},
                      .inclusive = inlined[id].Inclusive,
                      .self = inlined[id].Self,
                      .isPresumed = isPresumed,
                      .isAssumed = isAssumed});
}

void FunctionModel::setFilter(const QString &filter) {
  beginResetModel();
  m_filter = filter.trimmed();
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
  int count = m_rows.size();
  std::vector<bool> passes(count);
  for (int id = 1; id < count; ++id)
    passes[id] = passes[m_rows[id].parent] ||
                 m_rows[id].name.contains(m_filter, Qt::CaseInsensitive);
  for (int id = count - 1; id > 0; --id)
    if (passes[id])
      passes[m_rows[id].parent] = true;

  for (int id = 0; id < count; ++id) {
    m_rows[id].children.clear();
    m_rows[id].position = -1;
    if (id != 0 && passes[id])
      m_rows[m_rows[id].parent].children.push_back(id);
  }
  auto precedes = [this](int first, int second) {
    const Row &a = m_rows[first], &b = m_rows[second];
    auto order = m_sortColumn == Name
                     ? a.name.compare(b.name, Qt::CaseInsensitive) <=> 0
                     : cost(a, m_sortColumn) <=> cost(b, m_sortColumn);
    if (std::is_eq(order))
      return first < second;
    return std::is_lt(order) == (m_order == Qt::AscendingOrder);
  };
  for (Row &row : m_rows) {
    std::ranges::sort(row.children, precedes);
    for (int position = 0; int child : row.children)
      m_rows[child].position = position++;
  }
  m_functionsShown = std::ranges::count_if(
      m_functionRows, [&](int id) -> bool { return passes[id]; });
}

uint64_t FunctionModel::cost(const Row &row, int column) const {
  return m_measure->of(column == Self ? row.self : row.inclusive);
}

FunctionModel::Item FunctionModel::item(const QModelIndex &index) const {
  return m_rows[index.internalId()].item;
}

QModelIndex FunctionModel::find(Item item) const {
  if (!item.function)
    return {};
  size_t number = item.function - m_run->report.Functions.data();
  return indexOf(m_functionRows[number] + item.subprogram);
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

QString FunctionModel::toolTip(const Row &row, int column) const {
  if (row.isDeclined)
    return row.name;
  return row.name + '\n' + inWords(column == Self ? row.self : row.inclusive) +
         (row.isPresumed ? "\nOnly with --narrow" : "") +
         (row.isAssumed ? "\nIt rests on an assumption" : "") +
         (row.isIncomplete ? "\nSome calls are not counted" : "");
}

QVariant FunctionModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const Row &row = m_rows[index.internalId()];
  int column = index.column();
  bool isFile = !row.item.function;
  if (role == Qt::ToolTipRole)
    return plainToolTip(toolTip(row, column));
  if (role == Qt::FontRole && (column == Name ? isFile : row.isPresumed)) {
    QFont font;
    column == Name ? font.setBold(true) : font.setItalic(true);
    return font;
  }
  if (column == Name) {
    if (role != Qt::DisplayRole)
      return {};
    return isFile ? row.name.section('/', -1) : row.name;
  }
  if (column == Self && (isFile || row.isDeclined))
    return {};
  if (role == Qt::DisplayRole)
    return row.isDeclined ? "declined"
                          : (row.isAssumed ? "~" : "") +
                                m_measure->spell(cost(row, column)) +
                                (row.isIncomplete ? "+" : "");
  if (role == shareRole && !isFile)
    return share(cost(row, column), m_largest);
  return {};
}

QVariant FunctionModel::headerData(int section, Qt::Orientation orientation,
                                   int role) const {
  if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
    return {};
  return QStringList{"Function", "Inclusive", "Self"}.value(section);
}

} // namespace matlens::gui
