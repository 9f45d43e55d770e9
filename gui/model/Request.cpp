#include "gui/model/Request.h"

#include "analyzer/report/Paths.h"
#include "gui/model/Wording.h"
#include "lowering/support/OptionTable.h"

#include <QDir>
#include <QRegularExpression>

namespace matlens::gui {
namespace {

const QString database = "compile_commands.json";

QString buildDirectory(const QString &path) {
  QFileInfo info(path);
  return info.isDir() ? path : info.path();
}

QStringList inputArguments(const QStringList &inputs) {
  QStringList words;
  for (const QString &path : inputs)
    if (kindOf(path) == InputKind::Build)
      words << "-p" << buildDirectory(path);
    else
      words << path;
  return words;
}

/// \p counts is false for a command that counts nothing.
QStringList settings(const Request &request, bool counts) {
  if (!request.hasCode())
    return {};
  const WhatIf &whatIf = request.whatIf;
  QStringList words{"--target", request.targets.join(',')};
  if (!whatIf.cpu.isEmpty())
    words << "--cpu" << whatIf.cpu;
  for (const OptionSpec *option : optionsOf(InApp)) {
    QString name = text(option->Name);
    if (option->Switch && whatIf.options.contains(name))
      words << "--" + name;
    for (QString value :
         whatIf.options.value(name).split(' ', Qt::SkipEmptyParts))
      words << "--" + name
            << (name == "tile" && !value.contains('=') ? "tiles=" : "") +
                   value.replace("×", "x");
  }
  if (counts)
    for (auto [name, value] : whatIf.values.asKeyValueRange())
      words << "--set" << name + '=' + value;
  if (QStringList flags = splitAsShell(whatIf.flags); !flags.isEmpty())
    words << "--" << flags;
  return words;
}

QStringList onlyFunction(QString symbol) {
  static const QRegularExpression wildcard(R"(([\\*?\[\]{}]))");
  return {"--function", symbol.replace(wildcard, R"(\\1)")};
}

} // namespace

InputKind kindOf(const QString &path) {
  QFileInfo info(path);
  if (info.isDir())
    return QDir(path).exists(database) ? InputKind::Build : InputKind::Remarks;
  if (info.fileName() == database)
    return InputKind::Build;
  QString suffix = info.suffix().toLower();
  if (suffix == "json")
    return InputKind::Report;
  return QStringList{"yaml", "yml", "bitstream"}.contains(suffix)
             ? InputKind::Remarks
             : InputKind::Code;
}

bool Request::hasCode() const {
  return std::ranges::any_of(inputs, [](const QString &path) {
    InputKind kind = kindOf(path);
    return kind == InputKind::Code || kind == InputKind::Build;
  });
}

bool Request::isSavedReport() const {
  return inputs.size() == 1 && kindOf(inputs[0]) == InputKind::Report;
}

QString Request::root() const {
  return QString::fromStdString(
      report::defaultRoot(inputs.value(0).toStdString()));
}

QStringList Request::compare(const QStringList &options) const {
  QStringList extras;
  if (hasCode() && (whatIf.advise || whatIf.estimate))
    extras << (whatIf.advise ? "--advise" : "--estimate");
  return QStringList(hasCode() ? "compare" : "report") +
         inputArguments(inputs) + options + extras + settings(*this, true);
}

QStringList Request::verify(const QString &symbol) const {
  return QStringList("verify") + inputArguments(inputs) + onlyFunction(symbol) +
         QStringList{"--format", "json", "--root", root()} +
         settings(*this, true);
}

QStringList Request::diffFrom(const QString &baseline) const {
  // A baseline that is code is lowered with the same settings.
  Request old{{baseline}, targets, whatIf};
  return QStringList{"diff", baseline, "-",   "--format",
                     "json", "--root", root()} +
         settings(old, true);
}

QStringList Request::page() const {
  return {"compare", "-", "--format", "html", "--root", root()};
}

QStringList Request::lower(const QString &file, const QString &symbol,
                           const QString &kind) const {
  // A lone input may be IR, or may include the file.
  bool isLone = inputs.size() == 1 && kindOf(inputs[0]) == InputKind::Code;
  QStringList words{"lower", isLone ? inputs[0] : file, "--emit", kind};
  for (const QString &path : inputs)
    if (kindOf(path) == InputKind::Build)
      words << inputArguments({path});
  return words + onlyFunction(symbol) + settings(*this, false);
}

QString joinForShell(const QStringList &words) {
  static const QRegularExpression safe(R"(\A[\w@%+=:,./-]+\z)");
  QStringList quoted;
  for (QString word : words)
    quoted << (safe.match(word).hasMatch()
                   ? word
                   : '\'' + word.replace('\'', R"('\'')") + '\'');
  return quoted.join(' ');
}

QStringList splitAsShell(const QString &line) {
  QStringList words;
  bool inWord = false;
  QChar quote;
  for (qsizetype at = 0; at < line.size(); ++at) {
    QChar c = line[at];
    if (quote.isNull() && c.isSpace()) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    bool escapes =
        c == '\\' && at + 1 < line.size() &&
        (quote.isNull() ||
         (quote == '"' && QString(R"("\$`)").contains(line[at + 1])));
    if (escapes)
      words.back() += line[++at];
    else if (quote.isNull() ? c == '\'' || c == '"' : c == quote)
      quote = quote.isNull() ? c : QChar();
    else
      words.back() += c;
  }
  return words;
}

} // namespace matlens::gui
