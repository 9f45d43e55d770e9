// What is open, and the runs of `matlens` that keep its report current.

#pragma once

#include "gui/model/Job.h"
#include "gui/model/Request.h"
#include "gui/model/Selection.h"

#include <QFileSystemWatcher>
#include <QTimer>

#include <deque>

namespace matlens::gui {

struct Message {
  enum Severity { None, Warning, Error } severity = None;
  QString title;
  QString details;
};

/// What changes are measured from: a run or a baseline file that the user
/// pinned, else the run before. Without a name there is none.
struct Reference {
  QString name;
  bool isPinned = false;
  RunPointer run;
  QString path;
  /// The targets that only the baseline had have been added to the columns.
  bool hasItsColumns = false;
};

class Session : public QObject {
  Q_OBJECT

public:
  Session();

  /// No inputs closes what is open.
  void open(const QStringList &inputs);
  void setWhatIf(const WhatIf &whatIf);
  /// The columns. At least one stays.
  void setTargets(const QStringList &wanted);
  void reload();
  void cancel();
  bool isLoading() const { return m_analyzer.isBusy(); }

  bool canVerify() const;
  /// Runs the selected function under every target that is shown.
  void verify();
  const report::Verification *verdict(const ColumnKey &column) const;
  bool isVerifying() const { return m_verifier.isBusy(); }

  void pin();
  void openBaseline(const QString &path);
  void unpin();
  const Reference &reference() const { return m_reference; }
  /// Null without a reference, and until they are worked out.
  const std::shared_ptr<const report::Diff> &changes() const {
    return m_changes;
  }

  void exportJson(const QString &path);
  void exportHtml(const QString &path);
  /// Replaces \p path only once all of \p bytes are written.
  void save(const QString &path, const QByteArray &bytes);

  /// Where a file that the report names is; empty if it cannot be found.
  QString locate(const std::string &file) const;
  /// Takes \p path for \p file, and looks for other sources around it.
  void relocate(const std::string &file, const QString &path);

  Selection &selection() { return m_selection; }
  const Selection &selection() const { return m_selection; }
  const Request &request() const { return m_request; }
  /// What gave the run on the screen, which may be older than request().
  const Request &answered() const { return m_answered; }
  QString commandLine() const;
  const Message &message() const { return m_message; }
  void setMessage(Message message);
  bool isBusy() const;
  /// One that isBusy() and cancel() cover.
  Job &newJob();

signals:
  void requestChanged();
  void busyChanged();
  void messageChanged();
  void referenceChanged();
  void verdictsChanged();
  void sourcesMoved();
  void saved(const QString &path);

private:
  void read(const Outcome &outcome);
  void accept(const Loaded &loaded);
  void show(RunPointer run);
  void setReference(Reference reference);
  void compareWithBaseline(const QByteArray &report);
  /// Whether that starts another run.
  bool addTargetsOf(const report::Diff &diff);
  void setChanges(report::Diff changes);
  /// The report on the screen, with the verdicts that have come since.
  void withJson(const std::function<void(const QByteArray &)> &use);
  void watchFiles();
  void fail(const QString &title, const QString &details);

  Request m_request, m_answered;
  Selection m_selection;
  Message m_message;
  Reference m_reference;
  std::shared_ptr<const report::Diff> m_changes;
  std::map<report::RowKey, report::Verification> m_verdicts;
  QStringList m_sourceRoots;
  std::map<std::string, QString> m_located;
  QFileSystemWatcher m_watcher;
  QTimer m_settle;
  std::deque<Job> m_jobs;
  Job &m_analyzer = newJob(), &m_verifier = newJob(), &m_exporter = newJob(),
      &m_differ = newJob();
};

} // namespace matlens::gui
