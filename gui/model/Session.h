// What is open, and what the user has asked of it.

#pragma once

#include "gui/model/Changes.h"
#include "gui/model/Counter.h"
#include "gui/model/Selection.h"

#include <QFileSystemWatcher>
#include <QTimer>

#include <deque>

namespace matlens::gui {

struct Message {
  enum Severity { None, Warning, Error } severity = None;
  QString title;
  QString details;
  /// What a button beside it offers, if anything.
  QString offer;
  std::function<void()> accept;
};

class Session : public QObject {
  Q_OBJECT

public:
  Session();

  /// No inputs closes what is open. The settings are those of \p kept, if
  /// given, and else stay as they are.
  void open(const QStringList &inputs, const std::optional<Request> &kept = {});
  /// For the selected function; while there is none, for all.
  void setWhatIf(const WhatIf &whatIf);
  void setForAll(const WhatIf &whatIf);
  /// Of the selected function.
  void setSizes(const Sizes &sizes);
  Sizes sizes() const;
  /// The columns beside the code as it is built.
  void setTargets(const QStringList &wanted);
  void reload();
  void cancel();
  bool isLoading() const;
  const Counter &counter() const { return m_counter; }
  /// The selected function is still being counted for what was last asked.
  bool awaitsFunction() const;

  bool canRun() const;
  /// Each runs the selected function under the targets that are shown.
  void verify();
  void measure();
  bool isVerifying() const { return m_verifier.isBusy(); }
  bool isMeasuring() const { return m_timer.isBusy(); }
  const report::Verification *verdict(const ColumnKey &column) const;
  const report::Timing *timing(const ColumnKey &column) const;

  void pin();
  /// The file has the report of a run that answered \p request.
  void restorePin(const QString &path, const Request &request);
  void openBaseline(const QString &path);
  void setReference(Reference reference);
  const Reference &reference() const { return m_reference; }
  /// Null without a reference, and until they are worked out.
  const std::shared_ptr<const report::Diff> &changes() const {
    return m_changes;
  }
  /// The sources are those that the reference was counted from.
  bool hasSourcesOfReference() const { return m_reference.saves == m_saves; }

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
  /// There has to be a selected function.
  Subject subject() const;
  /// The one that gives the comparison on the screen.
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
  void sourcesMoved();
  void saved(const QString &path);

private:
  /// What `verify` and `bench` have found, by function and target.
  using Trials =
      std::map<std::pair<report::FunctionKey, std::string>, report::Lowering>;

  // Session.cpp
  void recount();
  void show(RunPointer run);
  void countSelected();
  void endCounting(const QString &problem);
  void readSavedReport();
  /// The run on the screen becomes the run before.
  void beginChange(bool isWhatIf);
  void watchFiles();
  void fail(const QString &title, const QString &details);

  // SessionTrials.cpp
  void runTrial(Job &job, const QString &command,
                const std::vector<const report::Lowering *> &some);
  const report::Lowering *trialOf(const ColumnKey &column) const;
  void dropTrials();

  // SessionChanges.cpp
  void takeBaseline(const QString &path, const Outcome &outcome);
  void findChanges();
  void setChanges(std::shared_ptr<const report::Diff> changes);
  /// The report on the screen, with its verdicts, times and changes.
  void withJson(const std::function<void(const QByteArray &)> &use);

  Request m_request;
  Selection m_selection;
  Message m_message;
  Reference m_reference;
  std::shared_ptr<const report::Diff> m_changes;
  Trials m_trials;
  /// Of a report without code: the columns that the user has turned off.
  QStringList m_hidden;
  int m_saves = 0;
  bool m_isCancelled = false, m_hasAllFiles = false;
  QStringList m_sourceRoots;
  std::map<std::string, QString> m_located;
  QFileSystemWatcher m_watcher;
  QTimer m_settle;
  std::deque<Job> m_jobs;
  Job &m_reader = newJob(), &m_verifier = newJob(), &m_timer = newJob(),
      &m_exporter = newJob(), &m_baseline = newJob(), &m_differ = newJob();
  Counter m_counter{m_request, [this]() -> Job & { return newJob(); }};
};

/// The bytes of a file, or a message.
Outcome contentsOf(const QString &path);

} // namespace matlens::gui
