// The source, with each line's cost and decisions in the margin.

#pragma once

#include "gui/model/Session.h"
#include "gui/view/CodeView.h"
#include "gui/view/Parts.h"

class QToolButton;

namespace matlens::gui {

class SourcePanel : public QWidget {
public:
  explicit SourcePanel(Session &session);

private:
  void load();
  void showSelection();
  void showErrors();
  std::string fileToShow() const;
  void askForFile();

  Session &m_session;
  ElidedLabel *m_title;
  QLabel *m_key, *m_reasons;
  QToolButton *m_locate;
  CodeView *m_code;
  /// As the report names it.
  std::string m_file;
};

} // namespace matlens::gui
