// What the report on the screen is measured from, and how it differs from that.

#pragma once

#include "gui/model/Request.h"
#include "gui/model/Run.h"

#include <set>

namespace matlens::gui {

/// A run that the user pinned, a baseline file, or else the run before. Without
/// a name there is none.
struct Reference {
  QString name;
  bool isPinned = false;
  /// What is compared: a run, or the rows of a baseline.
  RunPointer run;
  std::shared_ptr<const std::vector<report::Summary>> rows;
  /// Of a file, and the settings that it has recorded.
  QString path;
  report::Settings madeWith;
  /// Of a run: what it answered, and how many saves there had been.
  Request request;
  int saves = -1;
  /// Only a what-if has changed since, and so only the functions that got one.
  bool isBeforeWhatIf = false;

  QStringList targets() const;
  /// Those of a file that differ from the run's, as "--cpu A against --cpu B".
  QStringList clashesWith(const Run &now) const;
};

/// A baseline or a saved report; else why it is neither.
std::variant<Reference, QString> readReference(const QString &path,
                                               const QByteArray &json);

/// Has the rows in which a figure has moved. It leaves out the columns that
/// only one side was asked for, and the functions other than \p only, if that
/// is given.
report::Diff
changesFrom(const Reference &before, const Run &after, bool cpuIsAnother,
            const std::optional<std::set<report::FunctionKey>> &only = {});

/// Of the whole if both sides have one.
std::optional<std::pair<uint64_t, uint64_t>>
operationsIn(const report::Change &change);
std::optional<std::pair<uint64_t, uint64_t>>
figureIn(const report::Change &change, const std::string &gauge);

} // namespace matlens::gui
