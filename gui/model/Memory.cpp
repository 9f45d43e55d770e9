#include "gui/model/Memory.h"

#include "analyzer/report/Json.h"

#include <QCryptographicHash>
#include <QDir>
#include <QSaveFile>
#include <QSettings>

namespace matlens::gui {
namespace {

using Texts = QMap<QString, QString>;

QString nameOf(QStringList inputs) {
  for (QString &input : inputs)
    input = QDir::cleanPath(QFileInfo(input).absoluteFilePath());
  return "project-" + QCryptographicHash::hash(inputs.join('\n').toUtf8(),
                                               QCryptographicHash::Sha1)
                          .toHex();
}

QString pinnedFileOf(const QStringList &inputs) {
  return QFileInfo(QSettings().fileName())
      .dir()
      .filePath(nameOf(inputs) + ".json");
}

QVariantMap stored(const Texts &texts) {
  QVariantMap all;
  for (auto [name, value] : texts.asKeyValueRange())
    all[name] = value;
  return all;
}

Texts textsIn(const QVariant &value) {
  Texts texts;
  for (QVariantMap all = value.toMap();
       auto [name, own] : all.asKeyValueRange())
    texts[name] = own.toString();
  return texts;
}

QVariantMap stored(const WhatIf &whatIf) {
  return {{"cpu", whatIf.cpu},         {"options", stored(whatIf.options)},
          {"flags", whatIf.flags},     {"foreign", whatIf.flagsAreForeign},
          {"profile", whatIf.profile}, {"values", stored(whatIf.values)},
          {"advise", whatIf.advise}};
}

WhatIf whatIfIn(const QVariant &value) {
  QVariantMap all = value.toMap();
  return {all["cpu"].toString(),     textsIn(all["options"]),
          all["flags"].toString(),   all["foreign"].toBool(),
          all["profile"].toString(), textsIn(all["values"]),
          all["advise"].toBool()};
}

void keepPinnedRun(const Reference &reference, const QString &path) {
  if (!reference.isPinned || !reference.path.isEmpty()) {
    QFile::remove(path);
    return;
  }
  auto whole = reference.run->whole();
  QSaveFile file(path);
  QDir().mkpath(QFileInfo(path).path());
  if (const auto *sound = std::get_if<report::Report>(&whole);
      sound && file.open(QIODevice::WriteOnly)) {
    file.write(QByteArray::fromStdString(report::toJsonLine(*sound)));
    file.commit();
  }
}

} // namespace

void remember(const Session &session) {
  const Request &request = session.request();
  if (request.inputs.isEmpty())
    return;
  QSettings settings;
  settings.beginGroup(nameOf(request.inputs));
  QVariantMap sizes;
  for (auto [symbol, own] : request.sizes.asKeyValueRange())
    sizes[symbol] = stored(own);
  settings.setValue("sizes", sizes);
  settings.setValue("targets", request.targets);
  settings.setValue("for-all", stored(request.forAll));
  settings.setValue("what-if", stored(request.whatIf));
  settings.setValue("column", session.selection().target());
  if (const report::Function *function = session.selection().function())
    settings.setValue("function",
                      QStringList{text(function->File), text(function->Symbol),
                                  text(function->Build)});
  settings.setValue("baseline", session.reference().path);
  settings.setValue("pinned-what-if",
                    stored(session.reference().request.whatIf));
  keepPinnedRun(session.reference(), pinnedFileOf(request.inputs));
}

void reopen(Session &session, const QStringList &inputs) {
  QSettings settings;
  settings.beginGroup(nameOf(inputs));
  if (!settings.contains("targets"))
    return session.open(inputs);
  Request kept{.forAll = whatIfIn(settings.value("for-all")),
               .targets = settings.value("targets").toStringList(),
               .whatIf = whatIfIn(settings.value("what-if"))};
  for (QVariantMap all = settings.value("sizes").toMap();
       auto [symbol, own] : all.asKeyValueRange())
    kept.sizes[symbol] = textsIn(own);
  session.open(inputs, kept);
  session.selection().setTarget(settings.value("column").toString());
  QStringList key = settings.value("function").toStringList();
  session.selection().prefer(report::FunctionKey{key.value(0).toStdString(),
                                                 key.value(1).toStdString(),
                                                 key.value(2).toStdString()});
  if (QString baseline = settings.value("baseline").toString();
      !baseline.isEmpty())
    session.openBaseline(baseline);
  else if (QFile::exists(pinnedFileOf(inputs)))
    session.restorePin(pinnedFileOf(inputs),
                       {.whatIf = whatIfIn(settings.value("pinned-what-if"))});
}

} // namespace matlens::gui
