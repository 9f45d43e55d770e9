// The reference, the changes from it, and the exports that hold them.

#include "gui/model/Session.h"

#include "analyzer/report/Json.h"

#include <QFileInfo>
#include <QSaveFile>

namespace matlens::gui {

static const QString pinnedName = "the pinned run";

void Session::pin() {
  setReference({.name = pinnedName,
                .isPinned = true,
                .run = m_selection.run(),
                .request = m_request,
                .saves = m_saves});
}

void Session::restorePin(const QString &path, const Request &request) {
  m_baseline.compute([path] { return parseRun(contentsOf(path).output).run; },
                     [this, request](const RunPointer &run) {
                       if (run)
                         setReference({.name = pinnedName,
                                       .isPinned = true,
                                       .run = run,
                                       .request = request});
                     });
}

void Session::openBaseline(const QString &path) {
  QString whole = QFileInfo(path).absoluteFilePath();
  auto take = std::bind_front(&Session::takeBaseline, this, whole);
  if (kindOf(whole) == InputKind::Report)
    return m_baseline.compute(std::bind_front(contentsOf, whole), take);
  // One that is code is counted with the same settings.
  Request old{.inputs = {whole},
              .overviewTargets = m_request.overviewTargets,
              .forAll = m_request.forAll};
  m_baseline.run(old.overview({"--format", "json", "--root", old.root()}),
                 take);
}

void Session::takeBaseline(const QString &path, const Outcome &outcome) {
  if (outcome.output.isEmpty())
    return fail("The baseline could not be read.", outcome.messages);
  m_baseline.compute(std::bind_front(readReference, path, outcome.output),
                     [this](const std::variant<Reference, QString> &read) {
                       if (const auto *problem = std::get_if<QString>(&read))
                         return fail("The baseline could not be read.",
                                     *problem);
                       setReference(std::get<Reference>(read));
                       QStringList missing = m_reference.targets();
                       missing.removeIf([&](const QString &target) {
                         return m_request.overviewTargets.contains(target) ||
                                !knownTargets().contains(target);
                       });
                       if (missing.isEmpty() || !m_request.hasCode())
                         return;
                       m_request.overviewTargets += missing;
                       setTargets(m_request.targets + missing);
                       recount();
                     });
}

void Session::setReference(Reference reference) {
  m_reference = std::move(reference);
  if (m_message.accept)
    setMessage({});
  m_differ.cancel();
  setChanges(nullptr);
  findChanges();
}

void Session::findChanges() {
  RunPointer now = m_selection.run();
  if (!now || !m_hasAllFiles || (!m_reference.run && !m_reference.rows))
    return;
  if (QStringList clashes = m_reference.clashesWith(*now); !clashes.isEmpty()) {
    m_differ.cancel();
    setChanges(nullptr);
    if (m_message.accept || m_message.severity == Message::Error)
      return;
    auto adopt = [this] {
      setMessage({});
      setForAll(whatIfOf(m_reference.madeWith, m_request.root()));
    };
    return setMessage({Message::Warning,
                       m_reference.name +
                           " was counted with other settings, so "
                           "no changes are shown.",
                       clashes.join('\n'),
                       m_request.hasCode() ? "Adopt its settings" : "", adopt});
  }
  const WhatIf &before = m_reference.path.isEmpty() ? m_reference.request.whatIf
                                                    : m_request.forAll;
  std::optional<std::set<report::FunctionKey>> only;
  if (m_reference.isBeforeWhatIf)
    only = m_counter.countedByThemselves();
  m_differ.compute(
      [reference = m_reference, now, only,
       cpuIsAnother = before.cpu != m_request.whatIf.cpu ||
                      before.flags != m_request.whatIf.flags] {
        return std::make_shared<const report::Diff>(
            changesFrom(reference, *now, cpuIsAnother, only));
      },
      std::bind_front(&Session::setChanges, this));
}

void Session::setChanges(std::shared_ptr<const report::Diff> changes) {
  m_changes = std::move(changes);
  emit referenceChanged();
}

void Session::withJson(const std::function<void(const QByteArray &)> &use) {
  auto print = [run = m_selection.run(), trials = m_trials,
                changes = m_changes] {
    auto read = run->whole();
    auto *whole = std::get_if<report::Report>(&read);
    if (!whole)
      return QByteArray();
    for (report::Function &function : whole->Functions)
      for (report::Lowering &lowering : function.Lowerings)
        if (auto found = trials.find({function.key(), lowering.Target});
            found != trials.end()) {
          lowering.Verified = found->second.Verified;
          if (found->second.Cpu == lowering.Cpu)
            lowering.Timed = found->second.Timed;
        }
    if (changes)
      whole->Changes = changes;
    return QByteArray::fromStdString(report::toJson(*whole));
  };
  m_exporter.compute(print, [this, use](const QByteArray &json) {
    json.isEmpty() ? fail("Nothing was saved.", "The report is damaged.")
                   : use(json);
  });
}

void Session::exportJson(const QString &path) {
  withJson(std::bind_front(&Session::save, this, path));
}

void Session::exportHtml(const QString &path) {
  auto done = [this, path](const Outcome &outcome) {
    if (outcome.output.isEmpty())
      fail("The page could not be made.", outcome.messages);
    else
      save(path, outcome.output);
  };
  withJson([this, done, words = m_request.page()](const QByteArray &json) {
    m_exporter.run(words, done, json);
  });
}

void Session::save(const QString &path, const QByteArray &bytes) {
  QFileInfo destination(path);
  for (const QString &input : m_request.inputs)
    if (destination.exists() && QFileInfo(input) == destination)
      return fail("Nothing was saved.", path + " is an input.");
  QSaveFile file(path);
  if (file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size() &&
      file.commit())
    emit saved(path);
  else
    fail("Nothing was saved.", path + ": " + file.errorString());
}

} // namespace matlens::gui
