#include "gui/view/TextView.h"

namespace matlens::gui {

TextView::TextView(Selection &selection) : m_selection(selection) {
  setAccessibleName("Expression text");
  connect(&selection, &Selection::functionChanged, this, &TextView::fill);
  connect(&selection, &Selection::focusChanged, this, &TextView::showSelection);
  connect(this, &CodeView::lineChosen, this, [this](unsigned line) {
    if (line > m_owners.size())
      return;
    const report::Expression &chosen = *m_owners[line - 1];
    if (chosen.Where.Line != 0)
      m_selection.selectLine(chosen.Where.File, chosen.Where.Line);
    else
      m_selection.selectNode(chosen.Root);
  });
}

void TextView::fill() {
  m_owners.clear();
  const report::Lowering *lowering = m_selection.lowering();
  if (QString why = m_selection.whyNoDetails(); !why.isEmpty())
    return setNotice(why);
  auto oneLine = [](const report::Counts &counts) {
    return inWords(counts).replace('\n', "; ");
  };
  QStringList lines;
  for (const report::Expression &expression : lowering->Expressions) {
    unsigned line = expression.Where.Line;
    lines << "// " + (line ? QString("line %1: ").arg(line) : "") +
                 oneLine(expression.Own);
    if (expression.Shared.operations() != 0)
      lines << "// shared with others: " + oneLine(expression.Shared);
    lines << text(expression.Text).split('\n') << QString();
    m_owners.resize(lines.size(), &expression);
  }
  setCode(lines.join('\n'), Language::Tree);
}

void TextView::showSelection() {
  const report::Location &place = m_selection.place();
  std::vector<unsigned> lines;
  // The last line of an expression is the blank one after it.
  for (unsigned at = 0; at + 1 < m_owners.size(); ++at)
    if (place.Line != 0 && m_owners[at]->Where.Line == place.Line &&
        m_owners[at] == m_owners[at + 1])
      lines.push_back(at + 1);
  markLines(lines);
}

} // namespace matlens::gui
