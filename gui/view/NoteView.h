// The tables of decisions, of advice and of changes.

#pragma once

#include "gui/model/NoteModel.h"
#include "gui/model/Session.h"

#include <QTableView>

namespace matlens::gui {

/// Choosing a row selects its function, target and line.
class NoteView : public QTableView {
protected:
  NoteView(Selection &selection, const QStringList &headings);
  /// \p notice stands in the view if there are no notes.
  void setNotes(std::vector<Note> notes, const QString &notice);

  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;

private:
  void choose(const QModelIndex &index);
  void showSelection();
  void fitRows();

  Selection &m_selection;
  NoteModel *m_model;
  QString m_notice;
  bool m_isFollowing = false;
};

class DecisionView : public NoteView {
public:
  explicit DecisionView(Selection &selection);
};

class AdviceView : public NoteView {
public:
  explicit AdviceView(Selection &selection);
};

class ChangeView : public NoteView {
public:
  explicit ChangeView(Session &session);
};

} // namespace matlens::gui
