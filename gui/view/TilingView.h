// One product under each target: A, B and C, cut into the chosen tiles.

#pragma once

#include "gui/model/Selection.h"
#include "gui/view/Parts.h"

class QComboBox;

namespace matlens::gui {

class TilingView : public Canvas {
public:
  explicit TilingView(Selection &selection);
  void paintPicture(QPainter &painter) override;

private:
  void listProducts();
  void followSelection();

  Selection &m_selection;
  QComboBox *m_choice;
  /// The lowering whose products the choice lists, and those.
  const report::Lowering *m_listed = nullptr;
  std::vector<const report::Node *> m_products;
};

} // namespace matlens::gui
