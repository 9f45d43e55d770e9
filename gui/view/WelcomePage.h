// The empty window: ways to open something, the examples, and recent files.

#pragma once

#include <QFrame>

class QTreeWidget;

namespace matlens::gui {

class WelcomePage : public QFrame {
  Q_OBJECT

public:
  /// Each of \p actions gets a button.
  explicit WelcomePage(const QList<QAction *> &actions);
  void setRecent(const QStringList &paths);

signals:
  /// \p flags are what an example says that it must be built with.
  void chosen(const QString &path, const QString &flags);

private:
  QTreeWidget *makeList(const QString &name, const QString &title);

  QTreeWidget *m_recent;
};

} // namespace matlens::gui
