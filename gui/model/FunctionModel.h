// Files, their functions, and what was inlined into those, with their costs.

#pragma once

#include "gui/model/Run.h"
#include "gui/model/Wording.h"

#include <QAbstractItemModel>

namespace matlens::gui {

class FunctionModel : public QAbstractItemModel {
public:
  enum Column { Name, Inclusive, Self, ColumnCount };
  /// A cost as a share of the costliest function's.
  static constexpr int shareRole = Qt::UserRole;

  struct Item {
    /// Null for a file.
    const report::Function *function = nullptr;
    unsigned subprogram = 0;
  };

  void setCosts(RunPointer run, const ColumnKey &column,
                const Measure &measure);
  /// Keeps the rows whose name has \p filter, with all above and below them.
  void setFilter(const QString &filter);
  void sort(int column, Qt::SortOrder order) override;

  Item item(const QModelIndex &index) const;
  /// Not valid if the filter hides it.
  QModelIndex find(Item item) const;
  int functionsShown() const { return m_functionsShown; }

  QModelIndex index(int row, int column,
                    const QModelIndex &parent = {}) const override;
  QModelIndex parent(const QModelIndex &child) const override;
  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex & = {}) const override {
    return ColumnCount;
  }
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation, int role) const override;

private:
  /// Row 0 is the root, and a parent comes before its children.
  struct Row {
    QString name;
    int parent = 0;
    Item item;
    report::Counts inclusive, self;
    bool isDeclined = false;
    bool isPresumed = false;
    bool isAssumed = false, isIncomplete = false;
    /// The children that pass the filter, in order, and its own place there.
    std::vector<int> children;
    int position = -1;
  };

  void addFunction(const report::Function &function, int file,
                   const ColumnKey &column);
  void arrange();
  uint64_t cost(const Row &row, int column) const;
  QString toolTip(const Row &row, int column) const;
  QModelIndex indexOf(int id) const;

  RunPointer m_run;
  const Measure *m_measure = &measure::operations;
  std::vector<Row> m_rows{1};
  /// By function: its row, which those of its subprograms follow.
  std::vector<int> m_functionRows;
  uint64_t m_largest = 0;
  int m_functionsShown = 0;
  QString m_filter;
  int m_sortColumn = Inclusive;
  Qt::SortOrder m_order = Qt::DescendingOrder;
};

} // namespace matlens::gui
