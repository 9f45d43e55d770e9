// Keeps the report of what is open current. First come the counts of all files,
// each as it finishes, and then their cycles. Beside that it counts one
// function at a time under the targets, the what-if and the sizes that are
// asked for it.

#pragma once

#include "gui/model/Job.h"
#include "gui/model/Pieces.h"
#include "gui/model/Request.h"

#include <set>

namespace matlens::gui {

struct Progress {
  enum Stage { Idle, Counting, Estimating } stage = Idle;
  size_t done = 0, of = 0;
};

class Counter : public QObject {
  Q_OBJECT

public:
  /// \p request gains its build once that is known.
  Counter(Request &request, const std::function<Job &()> &newJob);

  /// Forgets all results.
  void clear();
  /// The results so far stay until new ones replace them.
  void countAll();
  /// Counts \p selected, and each function with sizes of its own, unless that
  /// has been done under today's request.
  void countFunctions(const Run &run, const report::Function *selected);
  /// Ends the work, and keeps what it has given.
  void stop();
  /// This job puts the results so far together, and so has to go on.
  bool needs(const Job &job) const { return &job == &m_composer; }

  const Progress &progress() const { return m_progress; }
  bool isCountingFunction() const { return m_oneFunction.isBusy(); }
  /// Whether what the run has of the function answers today's request.
  bool isCurrent(const Run &run, const report::Function &function) const;
  std::set<report::FunctionKey> countedByThemselves() const;
  /// The files that the results depend on.
  QStringList reads() const;
  /// The inputs that have failed, and what all inputs have said.
  size_t files() const { return m_said.size(); }
  size_t failures() const { return m_failures.size(); }
  QString messages() const;

signals:
  /// Null if nothing could be read.
  void counted(const RunPointer &run);
  /// All files have their counts. \p problem is what `matlens` said besides.
  void finished(const QString &problem);
  void functionFailed(const QString &messages);
  void progressed();

private:
  using Id = std::pair<std::string, std::string>;

  void startPass(Progress::Stage stage);
  void takeLine(const QByteArray &line);
  void endPass(const Outcome &outcome);
  void recompose();
  QStringList argumentsFor(const Run &run, const report::Function &function,
                           bool isSelected) const;
  void countFunction(const report::Function &function,
                     const FunctionPiece &piece);

  Request &m_request;
  Job &m_allFiles, &m_oneFunction, &m_composer;
  Pieces m_pieces;
  Progress m_progress;
  QByteArray m_head;
  std::set<Id> m_sent;
  /// By file, a hash of what each of the two passes last sent.
  std::map<Id, std::array<size_t, 2>> m_hashes;
  std::map<Id, QString> m_said;
  std::set<Id> m_failures;
  bool m_isBehind = false;
  std::optional<QString> m_ending;
  QStringList m_underWay, m_lastFailure;
};

} // namespace matlens::gui
