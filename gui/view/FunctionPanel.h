// The list of functions, with its filter.

#pragma once

#include "gui/model/FunctionModel.h"
#include "gui/model/Session.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QTreeView;

namespace matlens::gui {

class FunctionPanel : public QWidget {
public:
  explicit FunctionPanel(Session &session);
  void focusFilter();

private:
  void setUpList();
  void beforeReset();
  void afterReset();
  void showSelection();
  void showFootnote();

  Session &m_session;
  Selection &m_selection;
  FunctionModel *m_model;
  QLineEdit *m_filter;
  QTreeView *m_tree;
  QLabel *m_footnote;
  QCheckBox *m_quietOnes;
  bool m_isFollowing = false;
  /// These outlast the results of another file.
  int m_scrolled = 0;
  bool m_wasOpen = false;
  std::optional<report::FunctionKey> m_shown;
};

} // namespace matlens::gui
