#include "gui/view/Parts.h"

#include "gui/model/Wording.h"
#include "gui/view/Theme.h"

#include <QBoxLayout>
#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>

namespace matlens::gui {
namespace {

void paintWithGround(Picture &picture, QPainter &painter) {
  painter.fillRect(QRect({0, 0}, picture.pictureSize()), theme().base);
  painter.setRenderHint(QPainter::Antialiasing);
  picture.paintPicture(painter);
}

} // namespace

ElidedLabel::ElidedLabel(const char *role) {
  setTextFormat(Qt::PlainText);
  setProperty("role", role);
}

void ElidedLabel::setFullText(const QString &text) {
  setText(text);
  setToolTip(plainToolTip(text));
}

QSize ElidedLabel::minimumSizeHint() const {
  return {0, QLabel::minimumSizeHint().height()};
}

void ElidedLabel::paintEvent(QPaintEvent *) {
  QPainter painter(this);
  paintLine(painter, contentsRect(), text(), font(),
            palette().color(foregroundRole()));
}

QBoxLayout *stack(QWidget *parent, const QList<QWidget *> &children) {
  auto *layout = new QVBoxLayout(parent);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget *child : children)
    layout->addWidget(child);
  return layout;
}

int barHeight() { return QFontMetrics(scaledFont(1)).height() + 17; }

QWidget *headerBar(const QList<QWidget *> &children, int stretched) {
  auto *bar = new QWidget;
  bar->setProperty("role", "bar");
  bar->setFixedHeight(barHeight());
  auto *layout = new QHBoxLayout(bar);
  layout->setContentsMargins(8, 0, 6, 1);
  layout->setSpacing(4);
  for (QWidget *child : children)
    layout->addWidget(child, layout->count() == stretched);
  return bar;
}

void paintNotice(QPainter &painter, const QRectF &area, const QString &text) {
  painter.setFont(scaledFont(1));
  painter.setPen(theme().quiet);
  painter.drawText(area.adjusted(16, 8, -16, -8),
                   Qt::AlignCenter | Qt::TextWordWrap, text);
}

void paintLine(QPainter &painter, const QRectF &area, const QString &text,
               const QFont &font, const QColor &colour,
               Qt::Alignment alignment) {
  painter.setFont(font);
  painter.setPen(colour);
  painter.drawText(
      area, int(alignment) | Qt::AlignVCenter | Qt::TextSingleLine,
      QFontMetricsF(font).elidedText(text, Qt::ElideRight, area.width() + 1));
}

void paintBar(QPainter &painter, QRectF track, double share,
              const QBrush &brush) {
  if (share <= 0 || track.width() <= 0)
    return;
  // The smallest cost is still more than none.
  track.setWidth(std::max(2.0, track.width() * share));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(brush);
  painter.drawRoundedRect(track, 2, 2);
}

QByteArray Picture::toPng() {
  constexpr double longestSide = 8192;
  QSize size = pictureSize();
  double scale =
      std::min(2.0, longestSide / std::max(size.width(), size.height()));
  QImage image(size * scale, QImage::Format_RGB32);
  QPainter painter(&image);
  painter.scale(scale, scale);
  paintWithGround(*this, painter);
  painter.end();
  QBuffer bytes;
  image.save(&bytes, "PNG");
  return bytes.data();
}

QByteArray Picture::toSvg() {
  QBuffer bytes;
  QSvgGenerator drawing;
  drawing.setOutputDevice(&bytes);
  drawing.setTitle("matlens");
  drawing.setResolution(QImage(1, 1, QImage::Format_RGB32).logicalDpiX());
  drawing.setSize(pictureSize());
  drawing.setViewBox(QRect({0, 0}, pictureSize()));
  QPainter painter(&drawing);
  paintWithGround(*this, painter);
  painter.end();
  return bytes.data();
}

void Canvas::paintEvent(QPaintEvent *) {
  QPainter painter(this);
  paintWithGround(*this, painter);
}

} // namespace matlens::gui
