#include "gui/view/GraphView.h"

#include "gui/view/GraphItems.h"
#include "gui/view/Theme.h"

#include <QBoxLayout>
#include <QGraphicsItem>
#include <QKeyEvent>
#include <QToolButton>

namespace matlens::gui {
namespace {

constexpr size_t mostNodes = 2000;
constexpr double smallestZoom = 0.02, largestZoom = 4, largestFit = 1.15,
                 smallestLegible = 0.75;
constexpr double margin = 10;

} // namespace

GraphView::GraphView(Selection &selection)
    : m_selection(selection), m_buttons(new QWidget(this)) {
  setScene(new QGraphicsScene(this));
  setAccessibleName("Expression graph");
  setRenderHint(QPainter::Antialiasing);
  setDragMode(ScrollHandDrag);
  setTransformationAnchor(AnchorUnderMouse);
  setViewportUpdateMode(FullViewportUpdate);
  auto *row = new QHBoxLayout(m_buttons);
  row->setContentsMargins(0, 6, 8, 0);
  row->setSpacing(3);
  auto addButton = [&](const QString &title, const QString &name, auto zoom) {
    auto *button = new QToolButton;
    button->setText(title);
    button->setToolTip(name);
    button->setAccessibleName(name);
    button->setProperty("role", "overlay");
    button->setFocusPolicy(Qt::NoFocus);
    connect(button, &QToolButton::clicked, this, zoom);
    row->addWidget(button);
  };
  addButton("−", "Zoom out", [this] { zoomBy(0.8); });
  addButton("+", "Zoom in", [this] { zoomBy(1.25); });
  addButton("Fit", "Zoom to fit", [this] { zoomToFit(); });
  connect(&selection, &Selection::functionChanged, this, &GraphView::rebuild);
  connect(&selection, &Selection::focusChanged, this,
          &GraphView::showSelection);
}

void GraphView::rebuild() {
  scene()->clear();
  m_nodes.clear();
  const report::Function *function = m_selection.function();
  const report::Lowering *lowering = m_selection.lowering();
  m_notice.clear();
  if (QString why = m_selection.whyNoDetails(); !why.isEmpty())
    m_notice = why;
  else if (lowering->isDeclined() && lowering->Nodes.empty())
    m_notice = whyNothing(function, m_selection.column());
  else if (lowering->Expressions.empty() && lowering->Nodes.empty())
    m_notice = "This is the code as clang builds it. Output has its listing.";
  else if (lowering->Nodes.empty())
    m_notice = "The report has no graph for this function. See Text.";
  else if (lowering->Nodes.size() > mostNodes)
    m_notice = QString("This function has %1 nodes, and a graph is drawn for "
                       "up to %2. See Text.")
                   .arg(grouped(lowering->Nodes.size()), grouped(mostNodes));
  else
    m_nodes = drawGraph(*scene(), *lowering, m_selection.measure());
  setSceneRect(scene()->itemsBoundingRect().marginsAdded(
      {margin, margin, margin, margin}));
  std::string symbol = function ? function->Symbol : "";
  if (std::exchange(m_symbol, symbol) != symbol || m_zoom == Zoom::ToRead)
    zoomToRead();
  else if (m_zoom == Zoom::ToFit)
    zoomToFit();
  m_buttons->setVisible(!m_nodes.empty());
  viewport()->update();
}

void GraphView::showSelection() {
  QRectF chosen;
  for (size_t id = 0; id < m_nodes.size(); ++id) {
    const report::Lowering &lowering = *m_selection.lowering();
    bool isCovered = m_selection.covers(lowering, lowering.Nodes[id]);
    setHighlighted(*m_nodes[id], isCovered);
    if (isCovered)
      chosen |= m_nodes[id]->sceneBoundingRect();
  }
  if (!chosen.isNull())
    ensureVisible(chosen, margin, margin);
}

void GraphView::zoomBy(double factor) {
  double now = transform().m11();
  factor = std::clamp(now * factor, smallestZoom, largestZoom) / now;
  m_zoom = Zoom::ByHand;
  scale(factor, factor);
}

double GraphView::fittingZoom() const {
  QSizeF room = maximumViewportSize().shrunkBy({2, 2, 2, 2}),
         graph = sceneRect().size();
  return std::clamp(
      std::min(room.width() / graph.width(), room.height() / graph.height()),
      smallestZoom, largestFit);
}

void GraphView::zoomToFit() {
  m_zoom = Zoom::ToFit;
  setTransform(QTransform::fromScale(fittingZoom(), fittingZoom()));
}

void GraphView::zoomToRead() {
  m_zoom = Zoom::ToRead;
  double zoom = std::max(fittingZoom(), smallestLegible);
  setTransform(QTransform::fromScale(zoom, zoom));
  if (m_nodes.empty())
    return;
  centerOn(m_nodes[std::ranges::max_element(m_selection.lowering()->Nodes, {},
                                            [&](const report::Node &node) {
                                              return m_selection.measure().of(
                                                  node.Cost);
                                            })
                       ->Id]);
  showSelection();
}

QPoint GraphView::centreOf(unsigned node) const {
  return mapFromScene(m_nodes[node]->sceneBoundingRect().center());
}

/// The nearest node in the direction of an arrow key.
std::optional<unsigned> GraphView::neighbour(int key) const {
  QPointF way((key == Qt::Key_Right) - (key == Qt::Key_Left),
              (key == Qt::Key_Down) - (key == Qt::Key_Up));
  if (way.isNull() || m_nodes.empty())
    return std::nullopt;
  if (!m_selection.node())
    return m_nodes.size() - 1;
  auto centre = [&](unsigned id) {
    return m_nodes[id]->sceneBoundingRect().center();
  };
  unsigned start = m_selection.node()->Id, best = start;
  double least = qInf();
  for (unsigned id = 0; id < m_nodes.size(); ++id) {
    QPointF step = centre(id) - centre(start);
    double along = QPointF::dotProduct(step, way);
    double distance = along + 2 * (step - along * way).manhattanLength();
    if (along > margin && distance < least)
      std::tie(best, least) = std::pair(id, distance);
  }
  return best;
}

void GraphView::keyPressEvent(QKeyEvent *event) {
  if (std::optional<unsigned> next = neighbour(event->key()))
    m_selection.selectNode(*next);
  else
    QGraphicsView::keyPressEvent(event);
}

void GraphView::mousePressEvent(QMouseEvent *event) {
  auto found = std::ranges::find(m_nodes, itemAt(event->position().toPoint()));
  if (found != m_nodes.end())
    m_selection.selectNode(found - m_nodes.begin());
  QGraphicsView::mousePressEvent(event);
}

void GraphView::wheelEvent(QWheelEvent *event) {
  zoomBy(std::pow(1.2, event->angleDelta().y() / 120.0));
}

void GraphView::resizeEvent(QResizeEvent *event) {
  QGraphicsView::resizeEvent(event);
  m_buttons->adjustSize();
  m_buttons->move(viewport()->width() - m_buttons->width(), 0);
  if (m_zoom == Zoom::ToRead)
    zoomToRead();
  else if (m_zoom == Zoom::ToFit)
    zoomToFit();
}

void GraphView::changeEvent(QEvent *event) {
  QGraphicsView::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) {
    rebuild();
    showSelection();
  }
}

void GraphView::paintEvent(QPaintEvent *event) {
  QGraphicsView::paintEvent(event);
  QPainter painter(viewport());
  paintNotice(painter, viewport()->rect(), m_notice);
  QString narrow =
      presumedNarrowing(m_selection.function(), m_selection.column());
  if (!narrow.isEmpty())
    paintLine(painter, QRectF(8, 2, width(), fontMetrics().height()),
              "Only with --narrow " + narrow, scaledFont(0.92), theme().worse);
}

QSize GraphView::pictureSize() const { return sceneRect().size().toSize(); }

void GraphView::paintPicture(QPainter &painter) {
  scene()->render(&painter, QRectF({0, 0}, pictureSize()), sceneRect());
}

} // namespace matlens::gui
