// The selected function under each target: a column a target, a row a figure.

#pragma once

#include "gui/model/Session.h"

#include <QAbstractTableModel>

namespace matlens::gui {

class ComparisonModel : public QAbstractTableModel {
public:
  enum Row {
    Heading,
    BytesLoaded,
    BytesStored,
    Loads,
    Stores,
    Compute,
    Shuffles,
    Unit,
    /// Only for a function that was written as plain loops.
    Loops,
    Cycles,
    /// Only with estimates.
    Code,
    Verdict,
    Notes,
    RowCount
  };

  struct Column {
    QString target;
    /// Null if the target declined and `--narrow` would not help.
    const report::Lowering *shown = nullptr;
    /// Null if nothing changed.
    const report::Change *change = nullptr;
    /// Not empty if `shown` is only what this `--narrow` would give.
    QString presumed;
  };

  struct Cell {
    enum Tone { Plain, Quiet, Best, Good, Bad, Link };

    QString text;
    Tone tone = Plain;
    /// A heading's second line, or a figure's change.
    QString detail;
    bool hasGrown = false;
    /// Bars keep one scale, so all of them shrink for a change or none.
    bool leavesRoomForChange = false;
    /// The length of a bar, from 0 to 1.
    std::optional<double> bar;
    QString toolTip;
  };

  explicit ComparisonModel(Session &session);

  const std::vector<Column> &columns() const { return m_columns; }
  /// Of the columns that need no `--narrow`.
  std::vector<const report::Lowering *> lowerings() const;
  bool hasEstimates() const;
  Cell cell(int row, int column) const;
  /// Which target wins, in one line.
  QString summary() const;
  /// Why there are no columns.
  QString notice() const;
  /// Does what a link in that cell offers.
  void activate(int row, int column);

  int rowCount(const QModelIndex &parent = {}) const override {
    return parent.isValid() ? 0 : RowCount;
  }
  int columnCount(const QModelIndex &parent = {}) const override {
    return parent.isValid() ? 0 : m_columns.size();
  }
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation,
                      int role) const override;

private:
  void refresh();
  /// The figures of the columns that need no `--narrow`, smallest first.
  std::multimap<uint64_t, QString> ranking(const Measure &measure) const;
  /// Empty if no column has less than another.
  QString fewest(const Measure &measure, const QString &noun) const;
  /// Empty without a winner.
  QString fastest() const;
  Cell heading(const Column &column) const;
  Cell figure(const Column &column, const Measure &measure) const;
  Cell cycles(const Column &column) const;
  Cell verdict(const Column &column) const;
  Cell notes(const Column &column) const;

  Session &m_session;
  /// What the columns point into.
  RunPointer m_run;
  std::shared_ptr<const report::Diff> m_changes;
  const report::Function *m_function = nullptr;
  std::vector<Column> m_columns;
};

} // namespace matlens::gui
