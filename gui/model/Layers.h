// Places a directed acyclic graph in columns, so that edges run left to right.

#pragma once

#include <QList>
#include <QRectF>

#include <vector>

namespace matlens::gui {

struct LayerGraph {
  struct Vertex {
    QSizeF size;
    /// Stands in the first column, however late it is used.
    bool isEntry = false;
    /// Stands in a last column that only such vertices share.
    bool isExit = false;
  };
  /// The offsets say where the edge meets each end, down from its middle.
  struct Edge {
    int from = 0, to = 0;
    double fromOffset = 0, toOffset = 0;
  };

  std::vector<Vertex> vertices;
  /// A vertex's earlier edges come from further up.
  std::vector<Edge> edges;
  QSizeF gap;
};

struct Layers {
  QSizeF size;
  std::vector<QRectF> boxes;
  /// By edge: the points that it passes, ends included. Empty for an edge that
  /// closes a cycle, which takes no part in the placing.
  std::vector<QList<QPointF>> routes;
};

Layers placeInLayers(const LayerGraph &graph);

} // namespace matlens::gui
