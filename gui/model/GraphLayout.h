// Where the nodes, edges and region outlines of a lowering are drawn.

#pragma once

#include "analyzer/report/Report.h"

#include <QList>
#include <QRectF>

namespace matlens::gui {

struct GraphLayout {
  struct Edge {
    unsigned from, to;
    QList<QPointF> route;
    /// Carries a value into the next iteration of a loop.
    bool runsBack = false;
  };
  struct Outline {
    unsigned region;
    /// Has room for a caption along its top.
    QRectF box;
  };

  std::vector<QRectF> nodes;
  std::vector<Edge> edges;
  std::vector<Outline> outlines;
};

/// Data flows left to right, and an outline holds only its own region's nodes.
/// \p nodes and \p captions give sizes, by node and by region.
GraphLayout layOut(const report::Lowering &lowering,
                   const std::vector<QSizeF> &nodes,
                   const std::vector<QSizeF> &captions);

} // namespace matlens::gui
