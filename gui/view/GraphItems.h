// Draws a lowering's nodes, edges and regions into a scene.

#pragma once

#include "gui/model/Wording.h"

class QGraphicsItem;
class QGraphicsScene;

namespace matlens::gui {

/// Gives the items of the nodes, by id.
std::vector<QGraphicsItem *> drawGraph(QGraphicsScene &scene,
                                       const report::Lowering &lowering,
                                       const Measure &measure);

void setHighlighted(QGraphicsItem &node, bool isHighlighted);

} // namespace matlens::gui
