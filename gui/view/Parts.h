// Small pieces that several views are put together from.

#pragma once

#include <QLabel>

class QBoxLayout;

namespace matlens::gui {

/// One line of plain text that gives way when room is short.
class ElidedLabel : public QLabel {
public:
  explicit ElidedLabel(const char *role = "");
  void setFullText(const QString &text);
  QSize minimumSizeHint() const override;

protected:
  void paintEvent(QPaintEvent *) override;
};

/// Stacks \p children in \p parent without margins.
QBoxLayout *stack(QWidget *parent, const QList<QWidget *> &children);
int barHeight();
/// The strip along the top of a pane. The child at \p stretched takes the
/// slack.
QWidget *headerBar(const QList<QWidget *> &children, int stretched = 0);

/// Says in the middle of \p area why a view is empty.
void paintNotice(QPainter &painter, const QRectF &area, const QString &text);
/// One line of text, cut short if it does not fit.
void paintLine(QPainter &painter, const QRectF &area, const QString &text,
               const QFont &font, const QColor &colour,
               Qt::Alignment alignment = Qt::AlignLeft);
void paintBar(QPainter &painter, QRectF track, double share,
              const QBrush &brush);

/// A view that can be saved as an image.
class Picture {
public:
  virtual ~Picture() = default;
  virtual QSize pictureSize() const = 0;
  virtual void paintPicture(QPainter &painter) = 0;

  QByteArray toPng();
  QByteArray toSvg();
};

/// A picture that is painted to fit its widget.
class Canvas : public QWidget, public Picture {
public:
  QSize pictureSize() const override { return size(); }

protected:
  void paintEvent(QPaintEvent *) override;
};

} // namespace matlens::gui
