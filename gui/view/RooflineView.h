// Each target's multiply-adds a cycle, under the roofs of its CPU.

#pragma once

#include "gui/model/ComparisonModel.h"
#include "gui/view/Parts.h"

namespace matlens::gui {

class RooflineView : public Canvas {
public:
  explicit RooflineView(const ComparisonModel &model);
  void paintPicture(QPainter &painter) override;

private:
  const ComparisonModel &m_model;
};

} // namespace matlens::gui
