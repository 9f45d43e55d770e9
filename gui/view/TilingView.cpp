// A row of A and a column of B meet where they stand:
//
//             B   K x N
//     A  M x K    C   M x N

#include "gui/view/TilingView.h"

#include "gui/view/Theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPainter>

namespace matlens::gui {
namespace {

/// One of M, N and K.
struct Axis {
  unsigned size = 0, block = 0, padded = 0, instruction = 0, element = 1;

  /// The elements that whole blocks cover.
  unsigned whole() const { return block > size ? size : size - size % block; }
};

struct Product {
  Axis m, n, k;
  bool isOnUnit = false;
  /// A size is a run-time value.
  bool isOpen = false;
  QString target;
};

std::vector<const report::Node *> productsOf(const report::Lowering &lowering) {
  std::vector<const report::Node *> products;
  for (const report::Node &node : lowering.Nodes)
    if (node.Op == "multiply" && node.Operands.size() >= 2)
      products.push_back(&node);
  return products;
}

/// The product of \p lowering that is the \p number th one, \p like, elsewhere.
const report::Node *counterpart(const report::Lowering &lowering,
                                const report::Node &like, size_t number) {
  std::vector<const report::Node *> products = productsOf(lowering);
  auto isSame = [&](const report::Node *node) {
    return isSameOperation(*node, like);
  };
  if (number < products.size() && isSame(products[number]))
    return products[number];
  auto found = std::ranges::find_if(products, isSame);
  return found == products.end() ? nullptr : *found;
}

std::optional<Product> describe(const report::Lowering &lowering,
                                const report::Node *node) {
  if (!node || !node->Region ||
      lowering.Regions[*node->Region].Tiles.TileK == 0)
    return std::nullopt;
  const report::Region &region = lowering.Regions[*node->Region];
  const report::Tiling &own = region.Tiles, unit = region.Unit.value_or(own);
  auto axis = [](unsigned size, unsigned block, unsigned padded,
                 unsigned step) {
    block = std::max(block, 1U);
    // A size that is not known is drawn as a few blocks and an edge.
    size = size ? size : 3 * block + block / 2;
    return Axis{size, block, std::max(size, padded), std::max(step, 1U)};
  };
  bool isOpen = !node->RowsName.empty() || !node->ColumnsName.empty() ||
                !lowering.Nodes[node->Operands[0]].ColumnsName.empty();
  return Product{axis(own.M, own.TileM, unit.M, unit.TileM),
                 axis(own.N, own.TileN, unit.N, unit.TileN),
                 axis(own.K, own.TileK, unit.K, unit.TileK),
                 region.Unit.has_value(),
                 isOpen,
                 text(region.Target)};
}

void paintHatch(QPainter &painter, const QRectF &box) {
  painter.fillRect(box, theme().base);
  painter.setPen(QPen(theme().tint(theme().quiet, 0.6), 0.8));
  for (int reach = 3; reach < box.width() + box.height(); reach += 5) {
    double x = std::min<double>(reach, box.width()),
           y = std::min<double>(reach, box.height());
    painter.drawLine(box.topLeft() + QPointF(x, reach - x),
                     box.topLeft() + QPointF(reach - y, y));
  }
}

QColor blockColour(const QColor &hue) { return theme().tint(hue, 0.2); }
QColor firstColour(const QColor &hue) { return theme().tint(hue, 0.7); }

void paintMatrix(QPainter &painter, QPointF corner, double scale,
                 const Axis &rows, const Axis &columns, const QColor &hue) {
  auto box = [&](unsigned height, unsigned width) {
    return QRectF(corner, QSizeF(width * scale, height * scale));
  };
  QRectF all = box(rows.padded, columns.padded);
  auto grid = [&](unsigned Axis::*step, const QPen &pen) {
    constexpr double closest = 3;
    painter.setPen(pen);
    auto cuts = [&](const Axis &axis) {
      QList<double> offsets;
      if (axis.*step * scale >= closest)
        for (uint64_t at = axis.*step; at < axis.padded; at += axis.*step)
          offsets << at * scale;
      return offsets;
    };
    for (double y : cuts(rows))
      painter.drawLine(QLineF(all.topLeft(), all.topRight()).translated(0, y));
    for (double x : cuts(columns))
      painter.drawLine(
          QLineF(all.topLeft(), all.bottomLeft()).translated(x, 0));
  };
  QRectF own = box(rows.size, columns.size);
  if (own != all)
    paintHatch(painter, all);
  painter.fillRect(own, theme().heat(0.35));
  painter.fillRect(box(rows.whole(), columns.whole()), blockColour(hue));
  painter.fillRect(box(rows.block, columns.block) & own, firstColour(hue));
  constexpr double smallestElement = 6;
  if (scale >= smallestElement)
    grid(&Axis::element, QPen(theme().base, 0.4));
  grid(&Axis::instruction, QPen(theme().tint(hue, 0.45), 0.7));
  grid(
      &Axis::block,
      QPen(hue, rows.block * scale < 8 || columns.block * scale < 8 ? 0.4 : 1));
  painter.setPen(QPen(hue, 1.2));
  painter.setBrush(Qt::NoBrush);
  painter.drawRect(all);
}

constexpr double matrixGap = 6, labelWidth = 14, largestElement = 16;

void paintProduct(QPainter &painter, const QRectF &area,
                  const Product &product) {
  const auto &[m, n, k, isOnUnit, isOpen, target] = product;
  double scale =
      std::min({(area.width() - matrixGap - 2 * labelWidth) /
                    (double(k.padded) + n.padded),
                (area.height() - matrixGap) / (double(k.padded) + m.padded),
                largestElement});
  if (scale <= 0)
    return;
  QColor hue = theme().target(target);
  double inset = k.padded * scale + matrixGap;
  QRectF all(0, 0, inset + n.padded * scale, inset + m.padded * scale);
  all.moveCenter(area.center());
  paintMatrix(painter, all.topLeft() + QPointF(0, inset), scale, m, k, hue);
  paintMatrix(painter, all.topLeft() + QPointF(inset, 0), scale, k, n, hue);
  paintMatrix(painter, all.topLeft() + QPointF(inset, inset), scale, m, n, hue);

  auto label = [&](const char *name, double left, double middle) {
    paintLine(painter, {left, middle - labelWidth, labelWidth, 2 * labelWidth},
              name, scaledFont(0.92, true), theme().text, Qt::AlignHCenter);
  };
  double lower = all.bottom() - m.padded * scale / 2;
  label("A", all.left() - labelWidth - 1, lower);
  label("B", all.right() + 1, all.top() + k.padded * scale / 2);
  label("C", all.right() + 1, lower);
}

QStringList captionOf(const Product &product) {
  const auto &[m, n, k, isOnUnit, isOpen, target] = product;
  QString block = "block " + dimensions(m.block, n.block, k.block);
  if (isOpen)
    return {block, "sizes vary at run time"};
  if (!isOnUnit)
    return {block,
            m.whole() < m.size || n.whole() < n.size || k.whole() < k.size
                ? "with ragged edges"
                : "no ragged edge"};
  bool isPadded = m.padded > m.size || n.padded > n.size || k.padded > k.size;
  return {block,
          "unit " + dimensions(m.instruction, n.instruction, k.instruction),
          isPadded ? "padded " + dimensions(m.padded, n.padded, k.padded)
                   : "no padding"};
}

void paintLegend(QPainter &painter, QRectF row, const QColor &hue) {
  QFont font = scaledFont(0.92);
  auto entry = [&](const QString &name) {
    paintLine(painter, row, name, font, theme().quiet, Qt::AlignRight);
    row.setRight(row.right() - QFontMetricsF(font).horizontalAdvance(name) -
                 27);
    return QRectF(row.right() + 12, row.center().y() - 5.5, 11, 11);
  };
  paintHatch(painter, entry("padding"));
  painter.fillRect(entry("ragged edge"), theme().heat(0.35));
  painter.fillRect(entry("one block"), firstColour(hue));
}

} // namespace

TilingView::TilingView(Selection &selection)
    : m_selection(selection), m_choice(new QComboBox(this)) {
  m_choice->setObjectName("product");
  m_choice->setAccessibleName("Product");
  m_choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  auto *layout = new QVBoxLayout(this);
  layout->setContentsMargins(8, 5, 8, 0);
  layout->addWidget(m_choice, 0, Qt::AlignTop | Qt::AlignLeft);
  setFocusProxy(m_choice);
  connect(&selection, &Selection::functionChanged, this,
          &TilingView::listProducts);
  connect(&selection, &Selection::focusChanged, this,
          &TilingView::followSelection);
  connect(m_choice, &QComboBox::activated, this, [this](int at) {
    if (m_listed == m_selection.lowering())
      m_selection.selectNode(m_products[at]->Id);
    update();
  });
}

void TilingView::listProducts() {
  m_listed = m_selection.lowering();
  for (const QString &target : m_selection.targets())
    if (!m_listed)
      m_listed =
          shownFor(m_selection.function(), m_selection.columnFor(target));
  m_products.clear();
  if (m_listed)
    m_products = productsOf(*m_listed);
  QStringList titles;
  for (const report::Node *node : m_products)
    titles << QString("%1%2 by %3, %4")
                  .arg(node->Site.Line
                           ? QString("Line %1: ").arg(node->Site.Line)
                           : "",
                       shapeOf(m_listed->Nodes[node->Operands[0]]),
                       shapeOf(m_listed->Nodes[node->Operands[1]]),
                       text(node->Type));
  m_choice->clear();
  m_choice->addItems(titles);
  auto costliest = std::ranges::max_element(
      m_products, {}, [](const report::Node *node) { return node->Cost.Macs; });
  m_choice->setCurrentIndex(costliest - m_products.begin());
  m_choice->setVisible(!titles.isEmpty());
}

void TilingView::followSelection() {
  const report::Node *chosen = m_selection.node();
  auto isMeant = [&](const report::Node *product) {
    return chosen ? product == chosen ||
                        (product->Region && product->Region == chosen->Region)
                  : m_selection.covers(*m_listed, *product);
  };
  auto found = std::ranges::find_if(m_products, isMeant);
  if (found != m_products.end() &&
      !isMeant(m_products[m_choice->currentIndex()]))
    m_choice->setCurrentIndex(found - m_products.begin());
  update();
}

void TilingView::paintPicture(QPainter &painter) {
  const report::Function *function = m_selection.function();
  if (m_products.empty()) {
    QString why = m_selection.whyNoDetails();
    return paintNotice(
        painter, rect(),
        why.isEmpty() ? "The report has no product in this function." : why);
  }
  size_t number = m_choice->currentIndex();
  const QStringList &targets = m_selection.targets();
  QRectF top(14, 5, width() - 28, m_choice->height());
  // On the screen the choice covers this; an image has only this.
  paintLine(painter, m_choice->geometry().adjusted(6, 0, 0, 0),
            m_choice->currentText(), scaledFont(1), theme().text);
  paintLegend(painter, top, theme().target(m_selection.target()));

  double line = fontMetrics().height();
  QRectF column(top.left(), top.bottom() + 6, top.width() / targets.size(), 0);
  column.setBottom(height() - 4);
  for (int at = 0; at < targets.size();
       ++at, column.translate(column.width(), 0)) {
    const QString &target = targets[at];
    std::optional<Product> product;
    if (const report::Lowering *lowering =
            shownFor(function, m_selection.columnFor(target)))
      product = describe(*lowering,
                         counterpart(*lowering, *m_products[number], number));
    QString title = targetTitle(target);
    if (QString narrow =
            presumedNarrowing(function, m_selection.columnFor(target));
        !narrow.isEmpty())
      title += ", " + narrow;
    else if (product && product->target != target)
      title += ": " + targetTitle(product->target).toLower();
    QRectF row(column.topLeft(), QSizeF(column.width(), line));
    paintLine(painter, row, title, scaledFont(1, true), theme().text,
              Qt::AlignHCenter);
    if (!product) {
      paintNotice(painter, column.adjusted(-8, line, 8, 0),
                  shownFor(function, m_selection.columnFor(target))
                      ? "This product is not tiled."
                      : whyNothing(function, target));
      continue;
    }
    QRectF stage = column.adjusted(4, line + 6, -4, -3 * line - 4);
    paintProduct(painter, stage, *product);
    row.moveTop(stage.bottom() + 4);
    for (const QString &words : captionOf(*product)) {
      paintLine(painter, row, words, scaledFont(0.92), theme().quiet,
                Qt::AlignHCenter);
      row.translate(0, line);
    }
  }
}

} // namespace matlens::gui
