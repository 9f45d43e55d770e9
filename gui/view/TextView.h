// The selected function's expressions as linear text.

#pragma once

#include "gui/model/Selection.h"
#include "gui/view/CodeView.h"

namespace matlens::gui {

class TextView : public CodeView {
public:
  explicit TextView(Selection &selection);

private:
  void fill();
  void showSelection();

  Selection &m_selection;
  /// By line of the text: the expression that it belongs to.
  std::vector<const report::Expression *> m_owners;
};

} // namespace matlens::gui
