#include "gui/view/ChartView.h"

#include "gui/view/Theme.h"

#include <QPainter>

namespace matlens::gui {
namespace {

struct Chart {
  const Measure *total;
  QString remark;
  std::vector<const Measure *> parts;
};

const std::array charts{
    Chart{&measure::bytes,
          "These compare across targets.",
          {&measure::bytesLoaded, &measure::bytesStored}},
    Chart{&measure::operations,
          "Widths differ: one may be a scalar, a vector or a whole tile.",
          {&measure::loads, &measure::stores, &measure::compute,
           &measure::shuffles}}};

QColor shade(const QColor &hue, const Chart &chart, size_t part) {
  return theme().tint(hue, 1 - 0.72 * part /
                                   std::max<size_t>(2, chart.parts.size() - 1));
}

void paintHeading(QPainter &painter, QRectF row, const Chart &chart) {
  QFont bold = scaledFont(1, true), small = scaledFont(0.92);
  for (size_t part = chart.parts.size(); part-- > 0;) {
    QString name = QString(chart.parts[part]->title).section(' ', -1).toLower();
    paintLine(painter, row, name, small, theme().quiet, Qt::AlignRight);
    row.setRight(row.right() - QFontMetricsF(small).horizontalAdvance(name) -
                 13);
    paintBar(painter, {row.right(), row.center().y() - 4.5, 9, 9}, 1,
             shade(theme().quiet, chart, part));
    row.setRight(row.right() - 10);
  }
  paintLine(painter, row, chart.total->title, bold, theme().text);
  row.setLeft(row.left() +
              QFontMetricsF(bold).horizontalAdvance(chart.total->title) + 10);
  paintLine(painter, row, chart.remark, small, theme().quiet);
}

void paintChart(QPainter &painter, const QRectF &area, const Chart &chart,
                const std::vector<ComparisonModel::Column> &columns) {
  QFont font = scaledFont(1);
  QFontMetricsF metrics(font);
  double step =
      std::min(area.height() / (columns.size() + 1.3), metrics.height() * 2.2);
  QRectF row(area.topLeft(), QSizeF(area.width(), step));
  paintHeading(painter, row, chart);

  uint64_t largest = 0;
  bool anyPresumed = false;
  for (const ComparisonModel::Column &column : columns) {
    anyPresumed |= !column.presumed.isEmpty();
    if (column.shown)
      largest = std::max(largest, chart.total->of(column.shown->totalOfAll()));
  }
  double baseline =
      area.left() + metrics.horizontalAdvance("Coop. matrix") + 14;
  double longest = area.right() - baseline -
                   metrics.horizontalAdvance(anyPresumed ? " 88,888,888 as bf16"
                                                         : " 88,888,888");
  painter.fillRect(QRectF(baseline - 1, row.bottom(), 1, step * columns.size()),
                   theme().line);
  for (const ComparisonModel::Column &column : columns) {
    row.translate(0, step);
    paintLine(painter, row, targetTitle(column.key.target()), font,
              theme().text);
    QString figure = column.own ? "declined" : "no figures";
    double end = baseline;
    if (column.shown && !column.shown->AllWork &&
        !figureOf(*column.shown, chart.parts[0]->metric()).known()) {
      figure = "not in the remarks";
    } else if (column.shown) {
      report::Counts counts = column.shown->totalOfAll();
      for (size_t part = 0; part < chart.parts.size(); ++part) {
        double width = longest * share(chart.parts[part]->of(counts), largest);
        painter.fillRect(
            QRectF(end, row.top() + step * 0.16, width, step * 0.68),
            shade(theme().target(column.key.target()), chart, part));
        end += width;
      }
      figure = chart.total->spell(chart.total->of(counts)) +
               (column.presumed.isEmpty() ? "" : " as " + column.presumed);
    }
    paintLine(painter, QRectF(QPointF(end + 6, row.top()), row.bottomRight()),
              figure, font,
              column.shown && column.presumed.isEmpty() ? theme().text
                                                        : theme().quiet);
  }
}

} // namespace

ChartView::ChartView(const ComparisonModel &model) : m_model(model) {
  connect(&model, &ComparisonModel::modelReset, this, [this] { update(); });
}

void ChartView::paintPicture(QPainter &painter) {
  if (m_model.columns().empty())
    return paintNotice(painter, rect(), whyNothing(nullptr, {}));
  QRectF area = rect().adjusted(14, 6, -14, -4);
  area.setHeight(area.height() / charts.size());
  for (const Chart &chart : charts) {
    paintChart(painter, area, chart, m_model.columns());
    area.translate(0, area.height());
  }
}

} // namespace matlens::gui
