// Work that must not hold up the window: a run of `matlens`, or a function on
// another thread. A job does one thing at a time, and drops a stale result.

#pragma once

#include <QFutureWatcher>
#include <QProcess>
#include <QtConcurrentRun>

namespace matlens::gui {

struct Outcome {
  QByteArray output;
  /// Standard error, and the cause if the program crashed or did not start.
  QString messages;
  bool succeeded = false;
};

/// Qt paints with the global pool, so work there would freeze the window.
QThreadPool *workers();

class Job : public QObject {
  Q_OBJECT

public:
  using QObject::QObject;
  ~Job() override { stop(); }

  void run(const QStringList &arguments,
           const std::function<void(const Outcome &)> &done,
           const QByteArray &input = {});
  /// The same, but the output goes to \p takeLine, as it comes.
  void stream(const QStringList &arguments,
              const std::function<void(const QByteArray &)> &takeLine,
              const std::function<void(const Outcome &)> &done);

  template <typename Work, typename Done> void compute(Work work, Done done) {
    auto *watcher = new QFutureWatcher<decltype(work())>(this);
    connect(watcher, &QFutureWatcherBase::finished, this,
            [=, this] { finish([&] { done(watcher->result()); }); });
    begin(watcher);
    watcher->setFuture(QtConcurrent::run(workers(), std::move(work)));
  }

  void cancel() {
    finish([] {});
  }
  bool isBusy() const { return m_task; }

signals:
  void busyChanged();

private:
  void begin(QObject *task);
  void finish(const std::function<void()> &deliver);
  void stop();

  QObject *m_task = nullptr;
};

} // namespace matlens::gui
