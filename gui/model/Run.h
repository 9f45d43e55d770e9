// A report as the app holds it, and the questions that views ask of one.

#pragma once

#include "analyzer/report/Diff.h"
#include "gui/model/ReportText.h"

#include <QMultiHash>
#include <QStringList>

#include <memory>

namespace matlens::gui {

/// Never changes once it is read, so threads and views share it freely.
struct Run {
  report::Report report;
  /// Every target that some function has.
  QStringList targets;
  /// Every source file that the report names.
  QStringList files;
  QMultiHash<QString, const report::Function *> bySymbol;
  /// It has totals and decisions, but no graphs; the whole is being read.
  bool isOutline = false;

  /// This run's version of a function from another run.
  const report::Function *find(const std::string &symbol,
                               const std::string &file) const;
};

using RunPointer = std::shared_ptr<const Run>;

/// A run, or why there is none.
struct Loaded {
  RunPointer run;
  QString problem;
};

/// Text that is read in a moment is read whole, whatever \p detail says.
Loaded parseRun(const QByteArray &json, Detail detail = Detail::Whole);

/// Leaves out what is unchanged, and targets that only one side was asked for.
report::Diff worthShowing(report::Diff diff, const Run &after);

const report::Lowering *loweringFor(const report::Function *function,
                                    const QString &target);

/// What stands for \p target in the views: its lowering, or else what
/// `--narrow` would give. Null if there is neither.
const report::Lowering *shownFor(const report::Function *function,
                                 const QString &target);

/// The type that the shown lowering presumes; empty if it is the real one.
QString presumedNarrowing(const report::Function *function,
                          const QString &target);

/// Those of the target's own lowering, then those of the one that is shown.
std::vector<const report::Decision *>
decisionsFor(const report::Function *function, const QString &target);

/// Node ids differ between targets and between runs; the source does not.
bool isSameOperation(const report::Node &a, const report::Node &b);

/// Why a target shows nothing.
QString whyNothing(const report::Function *function, const QString &target);

} // namespace matlens::gui
