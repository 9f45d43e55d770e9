#include "gui/model/Listing.h"

#include <QHash>
#include <QRegularExpression>
#include <QStringList>

namespace matlens::gui {
namespace {

/// A text widget takes seconds over more.
constexpr size_t mostLines = 20'000;

/// False once the listing is full.
bool append(Listing &listing, const QString &line,
            Listing::Origin origin = {}) {
  bool isFull = listing.origins.size() == mostLines;
  if (!listing.origins.empty())
    listing.text += '\n';
  listing.text +=
      isFull ? "; The listing is cut here; `matlens lower` prints all." : line;
  listing.origins.push_back(origin);
  return !isFull;
}

/// The number after the last \p label; 0 without one.
unsigned numberAfter(QStringView line, QLatin1String label) {
  qsizetype start = line.lastIndexOf(label);
  if (start < 0)
    return 0;
  QStringView rest = line.mid(start + label.size());
  auto end =
      std::ranges::find_if_not(rest, [](QChar c) { return c.isDigit(); });
  return rest.left(end - rest.begin()).toUInt();
}

/// `lower --count-blocks` names a block "runs.4096.7". One that the back end
/// has made has a longer name, or none.
std::optional<uint64_t> runsIn(const QString &label) {
  static const QRegularExpression name(R"(runs\.(\d+)\.\d+(:|\s|$))");
  QRegularExpressionMatch found = name.match(label);
  return found.hasMatch() ? std::optional(found.captured(1).toULongLong())
                          : std::nullopt;
}

/// The lines from the one that \p opens the function to the one that \p closes
/// it; all of them if a name is spelled in a way that we do not know.
QStringList between(const QStringList &lines, auto opens, auto closes) {
  auto first = std::ranges::find_if(lines, opens);
  if (first == lines.end())
    return lines;
  auto last = std::find_if(first, lines.end(), closes);
  return {first, last == lines.end() ? last : last + 1};
}

} // namespace

Listing listIr(const QString &module, const QString &symbol) {
  using namespace Qt::StringLiterals;
  const QStringList lines = module.split('\n');
  QHash<unsigned, QStringView> metadata;
  for (QStringView line : lines)
    if (line.startsWith('!'))
      metadata.insert(numberAfter(line.left(line.indexOf(' ')), "!"_L1), line);
  auto originOf = [&](const QString &line) {
    Listing::Origin origin;
    if (line.contains("!matlens !"_L1))
      origin.node = numberAfter(
          metadata.value(numberAfter(line, "!matlens !"_L1)), "{i32 "_L1);
    QStringView place = metadata.value(numberAfter(line, "!dbg !"_L1));
    while (place.contains("inlinedAt: !"_L1))
      place = metadata.value(numberAfter(place, "inlinedAt: !"_L1));
    origin.line = numberAfter(place, "line: "_L1);
    return origin;
  };

  static const QRegularExpression attachment(
      R"(,? ![\w.]+ !\d+| +; preds =.*)");
  Listing listing;
  std::optional<uint64_t> runs;
  for (QString line : between(
           lines,
           [&](const QString &line) {
             return line.startsWith("define ") &&
                    (line.contains('@' + symbol + '(') ||
                     line.contains("@\"" + symbol + "\"("));
           },
           [](const QString &line) { return line == "}"; })) {
    if (line.startsWith("    #dbg_") || line.startsWith('!'))
      continue;
    Listing::Origin origin = originOf(line);
    if (!line.startsWith(' '))
      runs = runsIn(line.section(' ', 0, 0));
    origin.runs = runs;
    if (!append(listing, line.remove(attachment), origin))
      break;
  }
  return listing;
}

Listing listAssembly(const QString &module, const QString &symbol) {
  // The comment on a .loc ends in the outermost call: "a.h:3:1 @[ a.c:9:2 ]".
  static const QRegularExpression place(
      R"(^\s*\.loc\s.*?:(\d+)(:\d+)?[ \]]*$)");
  static const QRegularExpression noise(
      R"(^\s*(\.(loc|file|cfi_\w+|p2align)\b|\.L(tmp|func_\w+?)\d+:|#|//|$))");
  static const QRegularExpression comment(R"(\s+(#|//) .*)");
  Listing listing;
  unsigned sourceLine = 0;
  std::optional<uint64_t> runs;
  for (QString line : between(
           module.split('\n'),
           [&](const QString &line) { return line.startsWith(symbol + ':'); },
           [](const QString &line) { return line.startsWith(".Lfunc_end"); })) {
    if (QRegularExpressionMatch found = place.match(line); found.hasMatch())
      sourceLine = found.captured(1).toUInt();
    if (line.startsWith(".LBB") || line.contains("%bb."))
      runs = runsIn(line);
    if (noise.match(line).hasMatch())
      continue;
    QStringList fields = line.remove(comment).split('\t');
    if (fields.size() == 3)
      line = "  " + fields[1].leftJustified(11) + ' ' + fields[2];
    if (!append(listing, line.replace('\t', "  "), {sourceLine, {}, runs}))
      break;
  }
  return listing;
}

Listing listSpirv(const QString &module) {
  Listing listing;
  for (const QString &line : module.split('\n', Qt::SkipEmptyParts))
    if (!append(listing, line.trimmed()))
      break;
  return listing;
}

Listing differenceOf(const Listing &before, const Listing &now) {
  const QStringList old = before.text.split('\n'), fresh = now.text.split('\n');
  // Each line is paired with the nearest like one ahead, on either side.
  constexpr qsizetype farthest = 200;
  auto nearest = [&](qsizetype from, qsizetype to) {
    for (qsizetype skipped = 0; skipped < farthest; ++skipped)
      for (qsizetype gone = 0; gone <= skipped; ++gone)
        if (from + gone < old.size() && to + skipped - gone < fresh.size() &&
            old[from + gone] == fresh[to + skipped - gone])
          return std::pair(from + gone, to + skipped - gone);
    return std::pair(std::min(from + farthest / 2, old.size()),
                     std::min(to + farthest / 2, fresh.size()));
  };
  Listing both;
  auto add = [&](const QString &line, Listing::Origin origin) {
    both.text += (both.origins.empty() ? "" : "\n") + line;
    both.origins.push_back(origin);
  };
  for (qsizetype from = 0, to = 0; from < old.size() || to < fresh.size();) {
    auto [oldEnd, freshEnd] = nearest(from, to);
    if (oldEnd == from && freshEnd == to) {
      add("  " + fresh[to], now.origins[to]);
      ++from;
      ++to;
      continue;
    }
    for (; from < oldEnd; ++from)
      add("- " + old[from], {.runs = before.origins[from].runs});
    for (; to < freshEnd; ++to)
      add("+ " + fresh[to], now.origins[to]);
  }
  return both;
}

unsigned firstMultiply(const Listing &listing) {
  static const QRegularExpression onUnit(
      R"([ .]tdp|MultiplyAccumulateINTEL[ (]\S|MatrixMulAdd)"),
      inVectors(R"( v?(fmadd|mul[ps][sd]|pmadd|pmul)| fmul| mul <|fmuladd)");
  qsizetype at = listing.text.indexOf(onUnit);
  if (at < 0)
    at = std::max<qsizetype>(0, listing.text.indexOf(inVectors));
  return QStringView(listing.text).left(at).count('\n');
}

} // namespace matlens::gui
