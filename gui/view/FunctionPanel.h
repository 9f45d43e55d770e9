// The tree of files, functions and inlined subprograms, with its filter.

#pragma once

#include "gui/model/FunctionModel.h"
#include "gui/model/Selection.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QTreeView;

namespace matlens::gui {

class FunctionPanel : public QWidget {
public:
  explicit FunctionPanel(Selection &selection);
  void focusFilter();

private:
  void afterReset();
  void showSelection();

  Selection &m_selection;
  FunctionModel *m_model;
  QLineEdit *m_filter;
  QTreeView *m_tree;
  QLabel *m_footnote;
  bool m_isFollowing = false;
};

} // namespace matlens::gui
