// The panes that show an open report, and how they are arranged.

#pragma once

#include "gui/model/ComparisonModel.h"

#include <QSplitter>

class QSettings;
class QTabWidget;

namespace matlens::gui {

class ComparisonPanel;
class FunctionPanel;
class GraphView;
class Picture;

class Workspace : public QSplitter {
  Q_OBJECT

public:
  explicit Workspace(Session &session);

  /// The tabs' names: "expression", "tiling" and so on.
  static QStringList viewNames();
  void showView(const QString &name);
  /// "comparison", or a view that is a picture; else null.
  Picture *picture(const QString &name);
  /// Moves the keyboard focus to the next pane, or the one before.
  void focusPane(int step);
  FunctionPanel &functions() { return *m_functions; }
  GraphView &graph() { return *m_graph; }
  /// Gives the views the whole window.
  QAction *enlarge() { return m_enlarge; }

  void saveLayout(QSettings &settings);
  void restoreLayout(const QSettings &settings);
  void resetLayout();

private:
  QWidget *makeCorner(Selection &selection);

  ComparisonModel *m_model;
  FunctionPanel *m_functions;
  ComparisonPanel *m_comparison;
  GraphView *m_graph;
  QSplitter *m_top, *m_bottom;
  QTabWidget *m_views;
  QAction *m_enlarge;
};

} // namespace matlens::gui
