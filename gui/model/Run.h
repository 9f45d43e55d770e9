// A report as the app holds it, and the questions that views ask of one.

#pragma once

#include "analyzer/report/gate/Diff.h"
#include "analyzer/report/tables/Overview.h"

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
  /// By function. A what-if for one function does not change its standing.
  std::vector<Standing> standings;
  std::vector<std::string> shortNames;
  /// By symbol and file: the input in which the function was found.
  std::map<std::pair<std::string, std::string>, QString> inputs;
  /// Of a large report: its text, and by function the part that is still
  /// unread.
  QByteArray json;
  mutable std::vector<std::string_view> unread;

  /// Fills in all that follows from the report, but standings that are there.
  void index();
  size_t numberOf(const report::Function &function) const {
    return &function - report.Functions.data();
  }
  QString inputOf(const report::Function &function) const {
    auto found = inputs.find({function.Symbol, function.File});
    return found == inputs.end() ? QString() : found->second;
  }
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

/// The column that shows \p lowering.
ColumnKey columnOf(const report::Lowering &lowering);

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
