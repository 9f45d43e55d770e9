// The selected function's expressions as one graph, with zoom and pan.

#pragma once

#include "gui/model/Selection.h"
#include "gui/view/Parts.h"

#include <QGraphicsView>

namespace matlens::gui {

class GraphView : public QGraphicsView, public Picture {
public:
  explicit GraphView(Selection &selection);

  void zoomBy(double factor);
  void zoomToFit();
  /// In the coordinates of the viewport.
  QPoint centreOf(unsigned node) const;

  QSize pictureSize() const override;
  void paintPicture(QPainter &painter) override;

protected:
  void changeEvent(QEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void wheelEvent(QWheelEvent *event) override;

private:
  void rebuild();
  /// Fits the graph if its text stays legible, else shows its costliest part.
  void zoomToRead();
  double fittingZoom() const;
  void showSelection();
  std::optional<unsigned> neighbour(int key) const;

  Selection &m_selection;
  std::vector<QGraphicsItem *> m_nodes;
  std::string m_symbol;
  QString m_notice;
  QWidget *m_buttons;
  /// Until the user zooms by steps, the graph follows the size of the view.
  enum class Zoom { ToRead, ToFit, ByHand } m_zoom = Zoom::ToRead;
};

} // namespace matlens::gui
