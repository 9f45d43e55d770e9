// A report as the app holds it, and the questions that views ask of one.

#pragma once

#include "analyzer/report/gate/Diff.h"

#include <QMultiHash>
#include <QStringList>

#include <memory>
#include <variant>

namespace matlens::gui {

/// A large report starts as a summary, and gains the details of a function when
/// they are asked for. Other threads use only whole(), targets and files.
struct Run {
  mutable report::Report report;
  /// Every target that some function has.
  QStringList targets;
  /// Every source file that the report names.
  QStringList files;
  QMultiHash<QString, const report::Function *> bySymbol;
  /// Of a large report: its text, and by function the part that is still
  /// unread.
  QByteArray json;
  mutable std::vector<std::string_view> unread;

  /// This run's version of a function from another run.
  const report::Function *find(const report::FunctionKey &key) const;
  /// Replaces the function's lowerings, the first time. False if they are
  /// damaged.
  bool readDetails(const report::Function &function) const;
  /// With their details: those that may have code in \p file. Of a large report
  /// it gives only the nearest to \p line.
  std::vector<const report::Function *> functionsIn(const std::string &file,
                                                    unsigned line) const;
  /// With all details, or why they cannot be read.
  std::variant<report::Report, std::string> whole() const;
};

/// Picks a lowering of a function. The CPU and the sizes only choose among
/// those for the target, since they differ from function to function.
struct ColumnKey : report::LoweringKey {
  ColumnKey(const QString &target = {}) : LoweringKey{target.toStdString()} {}
  ColumnKey(const char *target) : LoweringKey{target} {}
  ColumnKey(LoweringKey key) : LoweringKey(std::move(key)) {}

  QString target() const { return QString::fromStdString(Target); }
};

using RunPointer = std::shared_ptr<const Run>;

/// A run, or why there is none.
struct Loaded {
  RunPointer run;
  QString problem;
};

Loaded parseRun(const QByteArray &json);

/// Leaves out what is unchanged, and targets that only one side was asked for.
report::Diff worthShowing(report::Diff diff, const Run &after);

const report::Lowering *loweringFor(const report::Function *function,
                                    const ColumnKey &column);

/// What stands for that lowering in the views; see matlens::shownFor().
const report::Lowering *shownFor(const report::Function *function,
                                 const ColumnKey &column);

/// The type that the shown lowering presumes; empty if it is the real one.
QString presumedNarrowing(const report::Function *function,
                          const ColumnKey &column);

/// Those of the target's own lowering, then those of the one that is shown.
std::vector<const report::Decision *>
decisionsFor(const report::Function *function, const ColumnKey &column);

/// Node ids differ between targets and between runs; the source does not.
bool isSameOperation(const report::Node &a, const report::Node &b);

/// Why a target shows nothing.
QString whyNothing(const report::Function *function, const ColumnKey &column);

} // namespace matlens::gui
