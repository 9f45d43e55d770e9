// The comparison as bar charts, each with one baseline for all targets.

#pragma once

#include "gui/model/ComparisonModel.h"
#include "gui/view/Parts.h"

namespace matlens::gui {

class ChartView : public Canvas {
public:
  explicit ChartView(const ComparisonModel &model);
  void paintPicture(QPainter &painter) override;

private:
  const ComparisonModel &m_model;
};

} // namespace matlens::gui
