#include "gui/model/Session.h"

#include "analyzer/support/Database.h"

#include <QDir>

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

} // namespace

Outcome contentsOf(const QString &path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly))
    return {.messages = path + ": error: " + file.errorString()};
  return {.output = file.readAll(), .succeeded = true};
}

Session::Session() {
  connect(&m_counter, &Counter::counted, this, &Session::show);
  connect(&m_counter, &Counter::finished, this, &Session::endCounting);
  connect(
      &m_counter, &Counter::functionFailed, this, [this](const QString &why) {
        // A file that does not compile has been named already.
        if (m_message.severity != Message::Error)
          fail("The function could not be counted with these settings.", why);
      });
  connect(&m_selection, &Selection::functionChosen, this, [this] {
    m_isCancelled = false;
    countSelected();
    emit requestChanged();
  });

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

void Session::open(const QStringList &inputs,
                   const std::optional<Request> &kept) {
  cancel();
  m_counter.clear();
  // Sizes and profiles belong to the code that is being closed.
  if (!m_request.inputs.isEmpty()) {
    m_request.forAll.values.clear();
    m_request.forAll.profile.clear();
    m_request = {.forAll = m_request.forAll,
                 .targets = m_request.targets,
                 .whatIf = m_request.forAll};
  }
  m_request = kept.value_or(m_request);
  m_request.inputs.clear();
  for (const QString &input : inputs)
    m_request.inputs << QDir::cleanPath(QFileInfo(input).absoluteFilePath());
  m_hidden.clear();
  m_located.clear();
  m_hasAllFiles = false;
  m_sourceRoots = QStringList(m_request.root());
  if (!inputs.isEmpty() && !m_request.hasCode())
    m_sourceRoots += foldersAbove(m_request.inputs[0]);
  m_selection.prefer(std::nullopt);
  show(nullptr);
  setReference({});
  reload();
}

void Session::beginChange(bool isWhatIf) {
  m_isCancelled = false;
  dropTrials();
  if (!m_message.accept && (!isWhatIf || m_counter.failures() == 0))
    setMessage({});
  // Changes that follow each other quickly count as one.
  bool isUnderWay = !m_hasAllFiles || m_counter.isCountingFunction();
  if (m_reference.isPinned || !m_selection.run())
    return;
  if (isUnderWay && m_reference.run)
    m_reference.isBeforeWhatIf &= isWhatIf;
  else if (m_hasAllFiles)
    setReference({.name = "the run before",
                  .run = m_selection.run(),
                  .request = m_request,
                  .saves = m_saves,
                  .isBeforeWhatIf = isWhatIf});
}

void Session::setWhatIf(const WhatIf &whatIf) {
  if (!m_selection.function())
    return setForAll(whatIf);
  if (whatIf == m_request.whatIf)
    return;
  WhatIf same = m_request.whatIf;
  same.advise = whatIf.advise;
  if (same != whatIf)
    beginChange(/*isWhatIf=*/true);
  m_request.whatIf = whatIf;
  m_isCancelled = false;
  emit requestChanged();
  countSelected();
}

void Session::setForAll(const WhatIf &whatIf) {
  WhatIf forAll = whatIf;
  forAll.advise = false;
  if (forAll == m_request.forAll && whatIf == m_request.whatIf)
    return;
  beginChange(/*isWhatIf=*/false);
  m_request.whatIf = whatIf;
  m_request.forAll = forAll;
  recount();
}

Sizes Session::sizes() const {
  const report::Function *function = m_selection.function();
  return function ? m_request.sizes.value(text(function->Symbol)) : Sizes();
}

void Session::setSizes(const Sizes &given) {
  if (given == sizes() || !m_selection.function())
    return;
  beginChange(/*isWhatIf=*/true);
  QString symbol = text(m_selection.function()->Symbol);
  if (given.isEmpty())
    m_request.sizes.remove(symbol);
  else
    m_request.sizes[symbol] = given;
  emit requestChanged();
  countSelected();
}

void Session::setTargets(const QStringList &wanted) {
  QStringList targets = knownTargets();
  targets.removeIf([&](const QString &name) {
    return !wanted.contains(name) && name != "as-built";
  });
  if (m_request.hasCode() || !m_selection.run()) {
    m_request.targets = targets;
  } else {
    m_hidden = m_selection.run()->targets;
    m_hidden.removeIf(
        [&](const QString &name) { return targets.contains(name); });
  }
  m_isCancelled = false;
  emit requestChanged();
  show(m_selection.run());
}

void Session::reload() {
  beginChange(/*isWhatIf=*/false);
  ++m_saves;
  recount();
}

void Session::recount() {
  m_settle.stop();
  m_hasAllFiles = false;
  watchFiles();
  emit requestChanged();
  if (m_request.isSavedReport())
    readSavedReport();
  else if (!m_request.inputs.isEmpty())
    m_counter.countAll();
}

void Session::readSavedReport() {
  m_reader.compute(
      [path = m_request.inputs[0]] {
        Outcome file = contentsOf(path);
        Loaded loaded = parseRun(file.output);
        if (!loaded.run)
          loaded.problem = file.succeeded ? path + ": error: " + loaded.problem
                                          : file.messages;
        return loaded;
      },
      [this](const Loaded &loaded) {
        m_hasAllFiles = true;
        if (loaded.run)
          show(loaded.run);
        endCounting(loaded.problem);
      });
}

void Session::endCounting(const QString &problem) {
  m_hasAllFiles = true;
  m_selection.settle();
  watchFiles();
  QString said = (m_counter.messages() + '\n' + problem).trimmed();
  size_t failures = m_counter.failures(), files = m_counter.files();
  if (!m_selection.run())
    fail("This input could not be read.", said);
  else if (failures != 0 && files > 1)
    fail(QString(
             "%1 of %2 files failed. One that compiled before keeps its last "
             "figures.")
             .arg(failures)
             .arg(files),
         m_counter.messages());
  else if (failures != 0 || (files == 0 && !said.isEmpty()))
    fail("The run failed. The figures are from the last good one.", said);
  else if (!said.isEmpty())
    setMessage({Message::Warning, "The run left messages.", said});
  countSelected();
  findChanges();
}

void Session::show(RunPointer run) {
  QStringList targets = m_request.targets;
  // A saved report has the targets that it has.
  if (run && !m_request.hasCode()) {
    targets = run->targets;
    if (m_hidden.size() < targets.size())
      targets.removeIf(
          [&](const QString &name) { return m_hidden.contains(name); });
  }
  m_selection.setRun(std::move(run), targets);
  countSelected();
  findChanges();
  emit requestChanged();
}

void Session::countSelected() {
  // While files come in, the costliest function is another at every moment.
  if (m_selection.run() && m_request.hasCode() && !m_isCancelled &&
      m_selection.isSettled())
    m_counter.countFunctions(*m_selection.run(), m_selection.function());
}

bool Session::isLoading() const {
  return m_reader.isBusy() || m_counter.progress().stage == Progress::Counting;
}

bool Session::awaitsFunction() const {
  return m_request.hasCode() && isBusy() && m_selection.function() &&
         !m_counter.isCurrent(*m_selection.run(), *m_selection.function());
}

void Session::cancel() {
  m_settle.stop();
  if (const Progress &progress = m_counter.progress(); isLoading())
    setMessage({Message::Warning,
                progress.done ? QString("Cancelled after %1 of %2 files.")
                                    .arg(progress.done)
                                    .arg(progress.of)
                              : "Cancelled."});
  m_isCancelled = true;
  m_counter.stop();
  for (Job &job : m_jobs)
    if (!m_counter.needs(job))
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
  if (!m_request.build.isEmpty())
    paths << m_request.build + '/' + DatabaseName;
  paths << m_request.forAll.profile
        << m_counter.reads().mid(0, maxWatchedFiles);
  paths.removeDuplicates();
  paths.removeIf([](const QString &path) { return !QFileInfo::exists(path); });
  if (QStringList old = m_watcher.files() + m_watcher.directories();
      !old.isEmpty())
    m_watcher.removePaths(old);
  if (!paths.isEmpty())
    m_watcher.addPaths(paths);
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

Subject Session::subject() const {
  return {m_selection.run()->inputOf(*m_selection.function()),
          *m_selection.function()};
}

QString Session::commandLine() const {
  if (m_request.inputs.isEmpty())
    return {};
  QStringList words =
      canRun() ? m_request.compare(subject()) : m_request.overview();
  // As one would type it where the app was started.
  QString here = QDir::currentPath();
  for (QString &word : words)
    if (word == here)
      word = ".";
    else if (word.startsWith(here + '/'))
      word = (word[here.size() + 1] == '-' ? "./" : "") +
             word.mid(here.size() + 1);
  return joinForShell(QStringList("matlens") + words);
}

void Session::setMessage(Message message) {
  m_message = std::move(message);
  emit messageChanged();
}

void Session::fail(const QString &title, const QString &details) {
  setMessage({Message::Error, title, details});
}

} // namespace matlens::gui
