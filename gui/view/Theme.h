// Colours, fonts and icons. No meaning rests on red against green: targets have
// hues from Okabe and Ito's palette, heat is one ramp of amber, and better and
// worse are blue and orange, each with a sign.

#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>

class QLabel;

namespace matlens::gui {

struct Theme {
  bool isDark;
  QColor window, base, line, text, quiet, accent, better, worse, hot;
  QColor keyword, type, number, name;

  QColor target(const QString &name) const;
  /// The ground for a cost of \p share, from 0 to 1.
  QColor heat(double share) const;
  /// \p colour, thinned with the ground to \p strength.
  QColor tint(const QColor &colour, double strength) const;
};

const Theme &theme();
/// "light", "dark", or else what the desktop has. Every widget then gets a
/// palette change event.
void applyTheme(const QString &name);

QFont scaledFont(double factor, bool isBold = false);
QFont codeFont();
/// One of resources/icons/, in the colour of text.
QIcon themedIcon(const QString &name);

/// A label that never reads its text as markup. The style sheet knows the
/// roles "title", "caption" and "quiet".
QLabel *plainLabel(const QString &text = {}, const char *role = "");

} // namespace matlens::gui
