#include "gui/model/Job.h"

#include <QCoreApplication>

#include <csignal>
#include <unistd.h>

namespace matlens::gui {

QThreadPool *workers() {
  static QThreadPool pool;
  return &pool;
}

void Job::run(const QStringList &arguments,
              const std::function<void(const Outcome &)> &done,
              const QByteArray &input) {
  auto *process = new QProcess(this);
  // A group of its own, so that cancelling also ends the clang that it started.
  process->setChildProcessModifier([] { setpgid(0, 0); });
  auto deliver = [=, this](const QString &cause) {
    Outcome outcome{
        process->readAllStandardOutput(),
        (QString::fromUtf8(process->readAllStandardError()) + cause).trimmed(),
        cause.isEmpty() && process->exitCode() == 0};
    finish([&] { done(outcome); });
  };
  connect(process, &QProcess::finished, this,
          [=](int code, QProcess::ExitStatus status) {
            deliver(status == QProcess::CrashExit
                        ? QString("matlens crashed: ") + strsignal(code)
                        : QString());
          });
  connect(process, &QProcess::errorOccurred, this, [=](auto error) {
    if (error == QProcess::FailedToStart)
      deliver("cannot start " + process->program() + ": " +
              process->errorString());
  });
  begin(process);
  process->start(QCoreApplication::applicationDirPath() + "/matlens",
                 arguments);
  if (process->isOpen()) {
    process->write(input);
    process->closeWriteChannel();
  }
}

void Job::stream(const QStringList &arguments,
                 const std::function<void(const QByteArray &)> &takeLine,
                 const std::function<void(const Outcome &)> &done) {
  run(arguments, done);
  if (auto *process = qobject_cast<QProcess *>(m_task))
    connect(process, &QProcess::readyReadStandardOutput, this, [=, this] {
      while (m_task == process && process->canReadLine())
        takeLine(process->readLine());
    });
}

void Job::begin(QObject *task) {
  stop();
  m_task = task;
  emit busyChanged();
}

void Job::finish(const std::function<void()> &deliver) {
  stop();
  deliver();
  emit busyChanged();
}

void Job::stop() {
  if (!m_task)
    return;
  m_task->disconnect(this);
  auto *process = qobject_cast<QProcess *>(m_task);
  if (process && process->processId() > 0) {
    kill(-process->processId(), SIGKILL);
    process->kill();
    process->waitForFinished();
  }
  std::exchange(m_task, nullptr)->deleteLater();
}

} // namespace matlens::gui
