#include "gui/view/Theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QLabel>
#include <QPainter>
#include <QSvgRenderer>

namespace matlens::gui {
namespace {

constexpr Theme light{.isDark = false,
                      .window = {0xf3, 0xf4, 0xf7},
                      .base = {0xff, 0xff, 0xff},
                      .line = {0xd6, 0xda, 0xe1},
                      .text = {0x1c, 0x21, 0x2b},
                      .quiet = {0x61, 0x6a, 0x79},
                      .accent = {0x1f, 0x66, 0xd0},
                      .better = {0x00, 0x68, 0xb0},
                      .worse = {0xbd, 0x4b, 0x00},
                      .hot = {0xff, 0xb3, 0x47},
                      .keyword = {0x82, 0x3c, 0xb8},
                      .type = {0x00, 0x72, 0x7e},
                      .number = {0xa5, 0x4e, 0x00},
                      .name = {0x1a, 0x56, 0xb0}};

constexpr Theme dark{.isDark = true,
                     .window = {0x25, 0x29, 0x31},
                     .base = {0x1a, 0x1d, 0x23},
                     .line = {0x3b, 0x41, 0x4c},
                     .text = {0xe3, 0xe6, 0xec},
                     .quiet = {0x9a, 0xa3, 0xb2},
                     .accent = {0x6c, 0xab, 0xff},
                     .better = {0x6c, 0xc0, 0xf5},
                     .worse = {0xff, 0xa0, 0x57},
                     .hot = {0x94, 0x57, 0x10},
                     .keyword = {0xcd, 0x9d, 0xf5},
                     .type = {0x62, 0xcf, 0xd6},
                     .number = {0xf2, 0xb0, 0x70},
                     .name = {0x8a, 0xba, 0xff}};

const Theme *current = &light;

QString resource(const QString &name) {
  QFile file(":/" + name);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QString();
}

QPalette paletteOf(const Theme &t) {
  QPalette palette(t.window, t.window);
  for (auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                    QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, t.text);
    palette.setColor(QPalette::Disabled, role, t.tint(t.quiet, 0.65));
  }
  palette.setColor(QPalette::Base, t.base);
  palette.setColor(QPalette::ToolTipBase, t.base);
  palette.setColor(QPalette::AlternateBase, t.window);
  palette.setColor(QPalette::PlaceholderText, t.tint(t.quiet, 0.8));
  palette.setColor(QPalette::Highlight, t.tint(t.accent, 0.24));
  palette.setColor(QPalette::Link, t.accent);
  return palette;
}

} // namespace

QColor Theme::target(const QString &name) const {
  static const QHash<QString, QColor> hues{
      {"tiles", {0x1e, 0x82, 0xc8}},     {"amx", {0xe0, 0x74, 0x10}},
      {"spirv", {0xb8, 0x5c, 0xa4}},     {"vector", {0x00, 0x9e, 0x8a}},
      {"spirv-khr", {0x80, 0x70, 0xe0}}, {"auto", {0x5c, 0x9a, 0x2c}}};
  QColor hue = hues.value(name, {0x80, 0x88, 0x94});
  return isDark ? hue.lighter(118) : hue;
}

QColor Theme::heat(double share) const { return tint(hot, std::sqrt(share)); }

QColor Theme::tint(const QColor &colour, double strength) const {
  auto mix = [&](float ground, float own) {
    return std::lerp(ground, own, float(strength));
  };
  return QColor::fromRgbF(mix(base.redF(), colour.redF()),
                          mix(base.greenF(), colour.greenF()),
                          mix(base.blueF(), colour.blueF()));
}

const Theme &theme() { return *current; }

void applyTheme(const QString &name) {
  static const bool desktopIsDark = [] {
    bool isDark = QApplication::palette().window().color().lightness() < 128;
    QApplication::setStyle("Fusion");
    return isDark;
  }();
  current =
      name == "dark" || (name != "light" && desktopIsDark) ? &dark : &light;
  const Theme &t = theme();
  QString sheet = resource("style.qss");
  for (auto [word, colour] : {std::pair("@window", t.window),
                              {"@base", t.base},
                              {"@line", t.line},
                              {"@edge", t.tint(t.quiet, 0.5)},
                              {"@text", t.text},
                              {"@quiet", t.quiet},
                              {"@accent", t.accent},
                              {"@chosen", t.tint(t.accent, 0.16)},
                              {"@worse", t.worse},
                              {"@alarm", t.tint(t.worse, 0.13)}})
    sheet.replace(word, colour.name());
  // Widgets under a style sheet keep the palette that they were polished with.
  qApp->setStyleSheet({});
  QApplication::setPalette(paletteOf(t));
  qApp->setStyleSheet(sheet);
}

QFont scaledFont(double factor, bool isBold) {
  QFont font = QApplication::font();
  font.setPointSizeF(QFontInfo(font).pointSizeF() * factor);
  font.setBold(isBold);
  return font;
}

QFont codeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(scaledFont(1).pointSizeF());
  return font;
}

QIcon themedIcon(const QString &name) {
  QSvgRenderer drawing(resource("icons/" + name + ".svg")
                           .replace("currentColor", theme().text.name())
                           .toUtf8());
  QIcon icon;
  for (int size : {16, 32, 48}) {
    QPixmap pixmap(size, size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    drawing.render(&painter);
    painter.end();
    icon.addPixmap(pixmap);
  }
  return icon;
}

QLabel *plainLabel(const QString &text, const char *role) {
  auto *label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  if (role == QLatin1String("title"))
    label->setFont(scaledFont(1.25, true));
  return label;
}

} // namespace matlens::gui
