// How figures and names read on the screen.

#pragma once

#include "analyzer/report/Report.h"

#include <QStringList>

namespace matlens::gui {

inline QString text(std::string_view utf8) {
  return QString::fromUtf8(utf8.data(), qsizetype(utf8.size()));
}

/// A sentence of the program's, with “a” for `a` and 8×4 for 8x4.
QString prose(const std::string &sentence);
/// "12,345".
QString grouped(uint64_t count);
/// "12.3k": at most five characters.
QString compact(uint64_t count);
/// "768 B", "12.5 KiB".
QString inBytes(uint64_t count);
/// "+12%", "−40%", "×3.5"; empty if nothing changed.
QString relativeChange(uint64_t before, uint64_t after);
/// "8×4×2", or "8×4" if \p k is 0.
QString dimensions(unsigned m, unsigned n, unsigned k = 0);
/// "4×4", or "m×n" for sizes that are run-time values.
QString shapeOf(const report::Node &node);
/// "3 loads, 2 stores, 8 compute, 4 shuffles", and the bytes on a second line.
QString inWords(const report::Counts &counts);
/// Qt guesses whether a tool tip is markup; this one always shows as written.
QString plainToolTip(const QString &plain);

/// Every target that can be compared, in the order of the columns.
QStringList knownTargets();
QString targetTitle(const QString &target);

/// One way to put a number on counts.
struct Measure {
  const char *title;
  uint64_t (*of)(const report::Counts &);
  bool isBytes = false;

  /// The name of a single metric in reports: "bytes_loaded".
  std::string metric() const {
    return QString(title).toLower().replace(' ', '_').toStdString();
  }
  QString spell(uint64_t value) const {
    return isBytes ? inBytes(value) : grouped(value);
  }
};

namespace measure {

template <uint64_t report::Counts::*Field>
constexpr uint64_t field(const report::Counts &counts) {
  return counts.*Field;
}

using report::Counts;
inline constexpr Measure operations{
    "Operations", [](const Counts &c) { return c.operations(); }};
inline constexpr Measure bytes{"Bytes moved",
                               [](const Counts &c) {
                                 return report::addCounts(c.BytesLoaded,
                                                          c.BytesStored);
                               },
                               true};
inline constexpr Measure loads{"Loads", field<&Counts::Loads>};
inline constexpr Measure stores{"Stores", field<&Counts::Stores>};
inline constexpr Measure compute{"Compute", field<&Counts::Compute>};
inline constexpr Measure shuffles{"Shuffles", field<&Counts::Shuffles>};
inline constexpr Measure macs{"Multiply-adds", field<&Counts::Macs>};
inline constexpr Measure bytesLoaded{"Bytes loaded",
                                     field<&Counts::BytesLoaded>, true};
inline constexpr Measure bytesStored{"Bytes stored",
                                     field<&Counts::BytesStored>, true};

/// What the user can rank and colour by.
inline constexpr std::array choices{&operations, &bytes,    &loads, &stores,
                                    &compute,    &shuffles, &macs};

} // namespace measure

/// \p part of \p whole, from 0 to 1.
inline double share(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : std::min(1.0, double(part) / double(whole));
}

} // namespace matlens::gui
