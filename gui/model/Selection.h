// What the user is looking at. Every view reads and writes this one object,
// which is how a choice in one of them shows in all.

#pragma once

#include "gui/model/Run.h"
#include "gui/model/Wording.h"

#include <QObject>

namespace matlens::gui {

class Selection : public QObject {
  Q_OBJECT

public:
  /// Keeps as much of the selection as \p run still has.
  void setRun(RunPointer run, const QStringList &targets);
  void setTarget(const ColumnKey &column);
  void setMeasure(const Measure &measure);

  /// Until the user chooses, this function is selected as soon as a run has it,
  /// and before that the costliest.
  void prefer(const std::optional<report::FunctionKey> &key);
  /// From now on the selected function stays.
  void settle() { m_isSettled = m_function != nullptr; }
  bool isSettled() const { return m_isSettled; }

  /// With \p place, that line is shown, which may be a callee's.
  void selectFunction(const report::Function *function,
                      const report::Location &place = {});
  void selectNode(unsigned id);
  /// Moves to the function that the line belongs to, if need be.
  void selectLine(const std::string &file, unsigned line);

  const RunPointer &run() const { return m_run; }
  /// The targets that stand side by side.
  const QStringList &targets() const { return m_targets; }
  QString target() const { return m_column.target(); }
  const ColumnKey &column() const { return m_column; }
  /// The selected column if it is for \p name, else the first that is.
  ColumnKey columnFor(const QString &name) const {
    return name == target() ? m_column : name;
  }
  const Measure &measure() const { return *m_measure; }
  const report::Function *function() const { return m_function; }
  const report::Lowering *lowering() const {
    return shownFor(m_function, m_column);
  }
  /// Why there is nothing to draw; empty if there is something.
  QString whyNoDetails() const;
  const report::Node *node() const;
  /// The line that the source view shows.
  const report::Location &place() const { return m_focus.place; }

  /// Whether \p node, of any target's lowering, is part of what is selected
  /// within the function.
  bool covers(const report::Lowering &lowering, const report::Node &node) const;
  /// The same for a line of the function's own file.
  bool coversLine(unsigned line) const;

signals:
  /// The run, the target or the measure is another.
  void costsChanged();
  /// That, or the function is another.
  void functionChanged();
  /// That, or the line or node is another.
  void focusChanged();
  /// The user has moved to another function.
  void functionChosen();

private:
  struct Focus {
    enum Kind { Whole, Line, Node } kind = Whole;
    report::Location place;
    unsigned node = 0;
  };

  void focus(const report::Function *function, Focus focus);
  void carryOver(const report::Function *function, const ColumnKey &column);
  const report::Function *functionAt(const std::string &file,
                                     unsigned line) const;

  RunPointer m_run;
  QStringList m_targets;
  ColumnKey m_column{"auto"};
  const Measure *m_measure = &measure::operations;
  const report::Function *m_function = nullptr;
  Focus m_focus;
  std::optional<report::FunctionKey> m_preferred;
  bool m_isSettled = false;
};

} // namespace matlens::gui
