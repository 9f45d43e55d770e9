// The overview: a row for each function, as it is built and with its callees. A
// row opens to those callees.

#pragma once

#include "gui/model/Run.h"
#include "gui/model/Wording.h"

#include <QAbstractItemModel>

namespace matlens::gui {

class FunctionModel : public QAbstractItemModel {
public:
  enum Column { Name, Work, Cycles, Gain, Change, Known, ColumnCount };
  /// The length of a cell's bar, from 0 to 1.
  static constexpr int shareRole = Qt::UserRole;

  struct Item {
    const report::Function *function = nullptr;
    /// Of a callee: where the user wrote it, or calls it.
    report::Location place;
  };

  void setCosts(RunPointer run, const Measure &measure);
  void setChanges(std::shared_ptr<const report::Diff> changes);
  /// Keeps the functions whose name or file has \p filter.
  void setFilter(const QString &filter);
  /// Also those without any work, or that the profile never ran.
  void showQuietOnes(bool shown);
  void sort(int column, Qt::SortOrder order) override;

  Item item(const QModelIndex &index) const;
  /// Not valid if it is hidden.
  QModelIndex find(const report::Function *function) const;
  int quietOnes() const { return m_quietOnes; }
  bool hasProfile() const { return m_hasProfile; }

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
    /// By column: what it is sorted by.
    std::array<double, ColumnCount> keys{};
    /// Its operations before and now, if they differ.
    std::optional<std::pair<uint64_t, uint64_t>> change;
    /// The children that are shown, in order, and its own place there.
    std::vector<int> children;
    int position = -1;
  };

  void rebuild();
  void addFunction(const report::Function &function);
  void arrange();
  const Standing &standing(const Row &row) const;
  QString spell(const Row &row, int column) const;
  QString toolTip(const Row &row) const;
  QModelIndex indexOf(int id) const;

  RunPointer m_run;
  std::shared_ptr<const report::Diff> m_changes;
  const Measure *m_measure = &measure::operations;
  std::vector<Row> m_rows{1};
  /// By function.
  std::vector<int> m_functionRows;
  std::array<double, ColumnCount> m_largest{};
  int m_quietOnes = 0;
  bool m_showsQuietOnes = false, m_hasProfile = false;
  QString m_filter;
  int m_sortColumn = Work;
  Qt::SortOrder m_order = Qt::DescendingOrder;
};

} // namespace matlens::gui
