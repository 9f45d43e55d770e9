#include "gui/model/Selection.h"

namespace matlens::gui {
namespace {

bool isOnLine(const report::Location &place, const std::string &file,
              unsigned line) {
  return place.Line == line && place.File == file;
}

bool isOnLine(const report::Node &node, const std::string &file,
              unsigned line) {
  return isOnLine(node.Where, file, line) || isOnLine(node.Site, file, line);
}

const report::Function *costliest(const Run &run, const Measure &measure) {
  auto found = std::ranges::max_element(
      run.report.Functions, {}, [&](const report::Function &function) {
        const Standing &own = run.standings[run.numberOf(function)];
        return own.inAll(double(measure.of(own.Work)));
      });
  return found == run.report.Functions.end() ? nullptr : &*found;
}

} // namespace

void Selection::setRun(RunPointer run, const QStringList &targets) {
  ColumnKey column = targets.contains(target()) ? m_column
                     : targets.contains("auto") ? "auto"
                                                : targets.value(0);
  const report::Function *function = nullptr;
  if (run && m_function && m_isSettled)
    function = run->find(m_function->key());
  else if (run && m_preferred)
    m_isSettled = (function = run->find(*m_preferred)) != nullptr;
  if (run && !function)
    function = costliest(*run, *m_measure);
  // The old run lives until every view has let go of it.
  std::swap(m_run, run);
  m_targets = targets;
  carryOver(function, column);
}

void Selection::prefer(const std::optional<report::FunctionKey> &key) {
  m_preferred = key;
  m_isSettled = false;
}

void Selection::setTarget(const ColumnKey &column) {
  if (column != m_column && m_targets.contains(column.target()))
    carryOver(m_function, column);
}

void Selection::setMeasure(const Measure &measure) {
  m_measure = &measure;
  carryOver(m_function, m_column);
}

void Selection::carryOver(const report::Function *function,
                          const ColumnKey &column) {
  if (function)
    m_run->readDetails(*function);
  const report::Lowering *next = shownFor(function, column);
  if (!function) {
    m_focus = {};
  } else if (!m_function || m_function->key() != function->key() ||
             m_focus.kind == Focus::Whole) {
    m_focus = {.place = {function->File, function->Line}};
  } else {
    if (const report::Node *old = node()) {
      m_focus.kind = Focus::Line;
      for (size_t id = 0; next && id < next->Nodes.size(); ++id)
        if (isSameOperation(next->Nodes[id], *old) &&
            (m_focus.kind == Focus::Line || id == old->Id)) {
          m_focus.kind = Focus::Node;
          m_focus.node = id;
        }
    }
    // An edit above the function moves its lines with it.
    report::Location &place = m_focus.place;
    if (place.File == function->File && place.Line >= m_function->Line)
      place.Line += function->Line - m_function->Line;
  }
  m_function = function;
  m_column = column;
  emit costsChanged();
  emit functionChanged();
  emit focusChanged();
}

void Selection::focus(const report::Function *function, Focus focus) {
  m_run->readDetails(*function);
  m_focus = std::move(focus);
  bool isAnother = std::exchange(m_function, function) != function;
  if (isAnother)
    emit functionChanged();
  emit focusChanged();
  if (!std::exchange(m_isSettled, true) || isAnother)
    emit functionChosen();
}

void Selection::selectFunction(const report::Function *function,
                               const report::Location &place) {
  if (place.Line)
    focus(function, {Focus::Line, place});
  else
    focus(function, {.place = {function->File, function->Line}});
}

void Selection::selectNode(unsigned id) {
  if (!lowering() || id >= lowering()->Nodes.size())
    return;
  const report::Node &node = lowering()->Nodes[id];
  focus(m_function,
        {Focus::Node, node.Site.Line ? node.Site : m_focus.place, id});
}

void Selection::selectLine(const std::string &file, unsigned line) {
  if (m_function)
    focus(functionAt(file, line), {Focus::Line, {file, line}});
}

const report::Function *Selection::functionAt(const std::string &file,
                                              unsigned line) const {
  auto owns = [&](const report::Function &function) {
    const report::Lowering *lowering = shownFor(&function, m_column);
    if (function.File == file && function.Line == line)
      return true;
    if (const report::Outline *own =
            function.Outlines.empty() ? nullptr : &function.Outlines[0];
        own && own->Where.File == file && own->Where.Line <= line &&
        line <= own->Statements.back().Line)
      return true;
    if (!lowering)
      return false;
    return std::ranges::any_of(lowering->Nodes, [&](const report::Node &node) {
      return isOnLine(node, file, line) ||
             (function.File == file && node.Site.File == file &&
              function.Line <= line && line <= node.Site.Line);
    });
  };
  if (owns(*m_function))
    return m_function;
  for (const report::Function *function : m_run->functionsIn(file, line))
    if (owns(*function))
      return function;
  return m_function;
}

QString Selection::whyNoDetails() const {
  if (m_function && !m_run->readDetails(*m_function))
    return "The report is damaged in this function.";
  return lowering() ? QString() : whyNothing(m_function, m_column);
}

const report::Node *Selection::node() const {
  return m_focus.kind == Focus::Node ? &lowering()->Nodes[m_focus.node]
                                     : nullptr;
}

bool Selection::coversLine(unsigned line) const {
  return line != 0 && line == m_focus.place.Line &&
         (m_focus.kind == Focus::Line || m_focus.kind == Focus::Node) &&
         m_focus.place.File == m_function->File;
}

bool Selection::covers(const report::Lowering &lowering,
                       const report::Node &node) const {
  if (m_focus.kind != Focus::Node)
    return m_focus.kind == Focus::Line &&
           isOnLine(node, m_focus.place.File, m_focus.place.Line);
  return &lowering == this->lowering() ? node.Id == m_focus.node
                                       : isSameOperation(node, *this->node());
}

} // namespace matlens::gui
