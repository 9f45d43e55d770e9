// Lists of sentences that each lead to a place: decisions, advice and changes.

#pragma once

#include "gui/model/Run.h"

#include <QAbstractTableModel>

namespace matlens::gui {

struct Note {
  enum Tone { Neutral, Better, Worse } tone = Neutral;
  QStringList cells;
  /// Each of these may be unknown.
  const report::Function *function = nullptr;
  QString target;
  report::Location place;
  /// By column: the number that it sorts by, if it has one.
  std::map<int, double> keys;
};

/// Columns: the outcome, the line, the reason.
std::vector<Note> decisionNotes(const report::Function *function,
                                const ColumnKey &column);
/// Columns: what becomes of the rounding, the line, the change and its gain.
std::vector<Note> adviceNotes(const report::Function *function,
                              const ColumnKey &column);
/// Columns: the trend, the function, the target, the operations, the cycles and
/// the cause.
std::vector<Note> changeNotes(const report::Diff &diff, const Run &run);

class NoteModel : public QAbstractTableModel {
public:
  NoteModel(QStringList headings, QObject *parent)
      : QAbstractTableModel(parent), m_headings(std::move(headings)) {}

  void setNotes(std::vector<Note> notes);
  const std::vector<Note> &notes() const { return m_notes; }

  void sort(int column, Qt::SortOrder order) override;
  int rowCount(const QModelIndex &parent = {}) const override {
    return parent.isValid() ? 0 : m_notes.size();
  }
  int columnCount(const QModelIndex &parent = {}) const override {
    return parent.isValid() ? 0 : m_headings.size();
  }
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation, int role) const override;

private:
  QStringList m_headings;
  std::vector<Note> m_notes;
  int m_sortColumn = -1;
  Qt::SortOrder m_order = Qt::DescendingOrder;
};

} // namespace matlens::gui
