#include "gui/model/Session.h"

#include "analyzer/report/Json.h"

#include <QDir>
#include <QSaveFile>

namespace matlens::gui {
namespace {

/// An editor saves in several steps.
constexpr int settleMilliseconds = 150;
/// The kernel's watches are few, and shared with the user's other programs.
constexpr int maxWatchedFiles = 1000;

QStringList foldersAbove(const QString &path) {
  QStringList folders;
  for (QDir folder = QFileInfo(path).dir(); !folder.isRoot();) {
    folders << folder.path();
    if (!folder.cdUp())
      break;
  }
  return folders;
}

Outcome contentsOf(const QString &path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly))
    return {.messages = path + ": error: " + file.errorString()};
  return {.output = file.readAll(), .succeeded = true};
}

/// A run that fails in part still prints what it has.
Loaded loadedFrom(const Outcome &outcome, const QString &origin) {
  Loaded loaded = parseRun(outcome.output);
  if (!loaded.run)
    loaded.problem.prepend(origin + ": error: ");
  else if (!outcome.succeeded && loaded.run->report.Functions.empty())
    loaded.run.reset();
  if (!outcome.messages.isEmpty())
    loaded.problem = outcome.messages;
  return loaded;
}

/// Empty if a part of it turns out to be damaged.
QByteArray
jsonOf(const Run &run,
       const std::map<report::RowKey, report::Verification> &verdicts = {}) {
  auto read = run.whole();
  auto *whole = std::get_if<report::Report>(&read);
  if (!whole)
    return {};
  for (report::Function &function : whole->Functions)
    for (report::Lowering &lowering : function.Lowerings)
      if (auto found = verdicts.find(keyOf(function, lowering));
          found != verdicts.end())
        lowering.Verified = found->second;
  return QByteArray::fromStdString(report::toJson(*whole));
}

report::Diff changesBetween(const Run &before, const Run &after) {
  auto old = before.whole(), now = after.whole();
  for (const auto *side : {&old, &now})
    if (const auto *problem = std::get_if<std::string>(side))
      return {.Warnings = {*problem}};
  return worthShowing(
      report::diff(report::summarize(std::get<report::Report>(old)),
                   std::get<report::Report>(now)),
      after);
}

} // namespace

Session::Session() {
  connect(&m_verifier, &Job::busyChanged, this, &Session::verdictsChanged);

  m_settle.setSingleShot(true);
  m_settle.setInterval(settleMilliseconds);
  connect(&m_settle, &QTimer::timeout, this, &Session::reload);
  connect(&m_watcher, &QFileSystemWatcher::fileChanged, this,
          [this] { m_settle.start(); });
  // A file that was deleted has lost its watch by the time it is back.
  connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
    for (const QString &input : m_request.inputs)
      if (QFileInfo(input).isFile() && !m_watcher.files().contains(input))
        m_settle.start();
  });
}

void Session::open(const QStringList &inputs) {
  cancel();
  // Parameters belong to the code that is being closed.
  if (!m_request.inputs.isEmpty())
    m_request.whatIf.values.clear();
  m_request.inputs.clear();
  for (const QString &input : inputs)
    m_request.inputs << QDir::cleanPath(QFileInfo(input).absoluteFilePath());
  m_verdicts.clear();
  m_located.clear();
  m_sourceRoots = QStringList(m_request.root());
  if (!inputs.isEmpty() && !m_request.hasCode())
    m_sourceRoots += foldersAbove(m_request.inputs[0]);
  setMessage({});
  show(nullptr);
  setReference(m_reference.isPinned ? m_reference : Reference());
  reload();
}

void Session::setWhatIf(const WhatIf &whatIf) {
  if (std::exchange(m_request.whatIf, whatIf) != whatIf)
    reload();
}

void Session::setTargets(const QStringList &wanted) {
  QStringList targets = knownTargets();
  targets.removeIf([&](const QString &name) { return !wanted.contains(name); });
  if (!targets.isEmpty())
    m_request.targets = targets;
  const RunPointer &run = m_selection.run();
  auto isAtHand = [&](const QString &name) {
    return run->targets.contains(name);
  };
  if (run && !m_analyzer.isBusy() &&
      (!m_request.hasCode() || std::ranges::all_of(targets, isAtHand))) {
    emit requestChanged();
    show(run);
  } else {
    reload();
  }
}

void Session::reload() {
  m_settle.stop();
  watchFiles();
  emit requestChanged();
  auto done = std::bind_front(&Session::read, this);
  if (m_request.isSavedReport())
    m_analyzer.compute(std::bind_front(contentsOf, m_request.inputs[0]), done);
  else if (!m_request.inputs.isEmpty())
    m_analyzer.run(
        m_request.compare({"--format", "json", "--root", m_request.root()}),
        done);
}

void Session::read(const Outcome &outcome) {
  QString origin = m_request.isSavedReport() ? m_request.inputs[0] : "matlens";
  m_analyzer.compute(std::bind_front(loadedFrom, outcome, origin),
                     std::bind_front(&Session::accept, this));
}

void Session::accept(const Loaded &loaded) {
  RunPointer before = m_selection.run();
  if (!loaded.run) {
    fail(before ? "The run failed. The figures are from the last good one."
                : "This input could not be read.",
         loaded.problem);
    return;
  }
  // A further column or row is no change to measure.
  WhatIf same = m_answered.whatIf;
  same.estimate = m_request.whatIf.estimate;
  same.advise = m_request.whatIf.advise;
  bool onlyViewDiffers =
      same == m_request.whatIf &&
      (m_answered.targets != m_request.targets || same != m_answered.whatIf);
  m_verifier.cancel();
  m_verdicts.clear();
  m_answered = m_request;
  m_changes.reset();
  show(loaded.run);
  setReference(m_reference.isPinned || onlyViewDiffers || !before
                   ? m_reference
                   : Reference{"the run before", false, before});
  watchFiles();
  setMessage(loaded.problem.isEmpty()
                 ? Message()
                 : Message{Message::Warning, "The run left messages.",
                           loaded.problem});
}

void Session::show(RunPointer run) {
  QStringList targets = m_request.targets;
  // A saved report has the targets that it has.
  if (run && !m_request.hasCode()) {
    QStringList known = knownTargets();
    targets = run->targets;
    targets.removeIf([&](const QString &target) {
      return known.contains(target) && !m_request.targets.contains(target);
    });
    if (targets.isEmpty())
      targets = run->targets;
  }
  // `compare` adds it for code without matrix types.
  if (run && m_request.hasCode() && run->targets.contains("stock") &&
      !targets.contains("stock"))
    targets << "stock";
  m_selection.setRun(std::move(run), targets);
}

void Session::cancel() {
  m_settle.stop();
  if (m_analyzer.isBusy())
    setMessage({Message::Warning,
                m_selection.run()
                    ? "Cancelled. The figures are from the run before."
                    : "Cancelled."});
  for (Job &job : m_jobs)
    job.cancel();
}

Job &Session::newJob() {
  Job &job = m_jobs.emplace_back();
  connect(&job, &Job::busyChanged, this, &Session::busyChanged);
  return job;
}

bool Session::isBusy() const {
  return std::ranges::any_of(m_jobs, &Job::isBusy);
}

void Session::watchFiles() {
  QStringList paths;
  for (const QString &input : m_request.inputs)
    paths << input << QFileInfo(input).path();
  if (m_selection.run() && m_request.hasCode())
    for (const QString &file : m_selection.run()->files.mid(0, maxWatchedFiles))
      paths << locate(file.toStdString());
  paths.removeIf([](const QString &path) { return !QFileInfo::exists(path); });
  if (QStringList old = m_watcher.files() + m_watcher.directories();
      !old.isEmpty())
    m_watcher.removePaths(old);
  if (!paths.isEmpty())
    m_watcher.addPaths(paths);
}

bool Session::canVerify() const {
  return m_selection.function() && m_answered.hasCode();
}

void Session::verify() {
  const report::Function *function = m_selection.function();
  if (!canVerify())
    return;
  Request request = m_answered;
  request.targets = m_selection.targets();
  m_verifier.run(
      request.verify(text(function->Symbol)),
      [this, function](const Outcome &outcome) {
        Loaded loaded = parseRun(outcome.output);
        const report::Function *verified =
            loaded.run ? loaded.run->find(function->key()) : nullptr;
        if (!verified)
          return fail("Verification could not run.", outcome.messages);
        for (const report::Lowering &lowering : verified->Lowerings)
          if (lowering.Verified)
            m_verdicts[keyOf(*function, lowering)] = *lowering.Verified;
      });
}

const report::Verification *Session::verdict(const ColumnKey &column) const {
  const report::Lowering *lowering =
      loweringFor(m_selection.function(), column);
  if (!lowering)
    return nullptr;
  auto found = m_verdicts.find(keyOf(*m_selection.function(), *lowering));
  if (found != m_verdicts.end())
    return &found->second;
  return lowering->Verified ? &*lowering->Verified : nullptr;
}

void Session::pin() {
  setReference({"the pinned run", true, m_selection.run()});
}

void Session::unpin() { setReference({}); }

void Session::openBaseline(const QString &path) {
  QFileInfo file(path);
  setReference({file.fileName(), true, nullptr, file.absoluteFilePath()});
}

void Session::setReference(Reference reference) {
  m_reference = std::move(reference);
  m_differ.cancel();
  m_changes.reset();
  RunPointer before = m_reference.run, after = m_selection.run();
  if (after && before)
    m_differ.compute(
        [before, after] { return changesBetween(*before, *after); },
        std::bind_front(&Session::setChanges, this));
  else if (after && !m_reference.path.isEmpty())
    m_differ.compute([after] { return jsonOf(*after); },
                     std::bind_front(&Session::compareWithBaseline, this));
  emit referenceChanged();
}

void Session::compareWithBaseline(const QByteArray &report) {
  m_differ.run(
      m_answered.diffFrom(m_reference.path),
      [this](const Outcome &outcome) {
        auto parsed = report::diffFromJson(outcome.output.toStdString());
        auto *diff = std::get_if<report::Diff>(&parsed);
        if (!diff || diff->Changes.empty()) {
          unpin();
          fail("The baseline could not be read.", outcome.messages);
        } else if (!addTargetsOf(*diff)) {
          setChanges(worthShowing(std::move(*diff), *m_selection.run()));
        }
      },
      report);
}

bool Session::addTargetsOf(const report::Diff &diff) {
  if (std::exchange(m_reference.hasItsColumns, true) || !m_request.hasCode())
    return false;
  QStringList wanted = m_request.targets;
  for (const report::Change &change : diff.Changes)
    if (QString target = text(change.Target);
        change.Is == report::Trend::Removed &&
        knownTargets().contains(target) && !wanted.contains(target))
      wanted << target;
  if (wanted != m_request.targets)
    setTargets(wanted);
  return isLoading();
}

void Session::setChanges(report::Diff changes) {
  m_changes = std::make_shared<report::Diff>(std::move(changes));
  emit referenceChanged();
}

void Session::withJson(const std::function<void(const QByteArray &)> &use) {
  m_exporter.compute([run = m_selection.run(),
                      verdicts = m_verdicts] { return jsonOf(*run, verdicts); },
                     [this, use](const QByteArray &json) {
                       json.isEmpty() ? fail("Nothing was saved.",
                                             "The report is damaged.")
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
  withJson([this, done, words = m_answered.page()](const QByteArray &json) {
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

QString Session::locate(const std::string &file) const {
  if (m_located.contains(file))
    return m_located.at(file);
  for (const QString &root : m_sourceRoots)
    if (QFileInfo found(QDir(root), text(file)); found.isFile())
      return QDir::cleanPath(found.absoluteFilePath());
  return {};
}

void Session::relocate(const std::string &file, const QString &path) {
  m_located[file] = path;
  m_sourceRoots += foldersAbove(path);
  emit sourcesMoved();
}

QString Session::commandLine() const {
  if (m_request.inputs.isEmpty())
    return {};
  // As one would type it where the app was started.
  Request typed = m_request;
  for (QString &input : typed.inputs)
    if (QString near = QDir().relativeFilePath(input); !near.startsWith(".."))
      input = near.isEmpty() || near.startsWith('-') ? "./" + near : near;
  return joinForShell(QStringList("matlens") + typed.compare());
}

void Session::setMessage(Message message) {
  m_message = std::move(message);
  emit messageChanged();
}

void Session::fail(const QString &title, const QString &details) {
  setMessage({Message::Error, title, details});
}

} // namespace matlens::gui
