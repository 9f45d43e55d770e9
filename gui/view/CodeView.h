// Read-only code with highlighting, marked lines and a margin.

#pragma once

#include "gui/view/Highlighter.h"

#include <QPlainTextEdit>

namespace matlens::gui {

/// What the margin says about one line.
struct MarginNote {
  QString cost;
  double heat = 0;
  bool hasTaken = false, hasDeclined = false;
  QString counts;
  QStringList reasons;
};

/// Lines count from 1.
class CodeView : public QPlainTextEdit {
  Q_OBJECT

public:
  CodeView();

  /// Stays where it is if the text is the same.
  void setCode(const QString &code, Language language);
  /// Shows \p notice in place of code.
  void setNotice(const QString &notice);
  const QString &notice() const { return m_notice; }
  /// With notes, the margin also has line numbers.
  void setNotes(std::map<unsigned, MarginNote> notes);
  const std::map<unsigned, MarginNote> &notes() const { return m_notes; }
  /// Takes them in rising order, and scrolls to the first unless one is in
  /// sight.
  void markLines(const std::vector<unsigned> &lines);
  /// Scrolls until these lines are in sight, or as many as fit from the first.
  void showLines(unsigned first, unsigned last);
  const std::vector<unsigned> &markedLines() const { return m_marked; }

signals:
  void lineChosen(unsigned line);

protected:
  void changeEvent(QEvent *event) override;
  bool eventFilter(QObject *watched, QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;

private:
  void colourVisibleLines();
  void placeMargin();
  void paintMargin();
  void
  forVisibleLines(const std::function<void(unsigned, QRectF)> &visit) const;
  unsigned lineAt(int y) const;

  Highlighter *m_highlighter;
  QWidget *m_margin;
  QString m_code, m_notice;
  std::map<unsigned, MarginNote> m_notes;
  std::vector<unsigned> m_marked;
  bool m_isFollowing = false;
};

} // namespace matlens::gui
