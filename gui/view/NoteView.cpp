#include "gui/view/NoteView.h"

#include "gui/view/Parts.h"
#include "gui/view/Theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

namespace matlens::gui {
namespace {

/// Measuring text is slow, so a longer table has rows of one height.
constexpr int mostFittedRows = 300;

/// On each side of a cell's text, as in the style sheet.
constexpr int cellPadding = 5;

class NoteDelegate : public QStyledItemDelegate {
public:
  explicit NoteDelegate(NoteModel *model)
      : QStyledItemDelegate(model), m_model(*model) {}

  /// Qt measures wrapped text as if the padding took none of the width.
  QSize sizeHint(const QStyleOptionViewItem &option,
                 const QModelIndex &index) const override {
    QStyleOptionViewItem inner = option;
    inner.rect.adjust(cellPadding, 0, -cellPadding, 0);
    return QStyledItemDelegate::sizeHint(inner, index);
  }

protected:
  void initStyleOption(QStyleOptionViewItem *option,
                       const QModelIndex &index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    if (index.column() != 0)
      return;
    std::array colours{theme().quiet, theme().better, theme().worse};
    for (auto role : {QPalette::Text, QPalette::HighlightedText})
      option->palette.setColor(role,
                               colours[m_model.notes()[index.row()].tone]);
  }

private:
  const NoteModel &m_model;
};

} // namespace

NoteView::NoteView(Selection &selection, const QStringList &headings)
    : m_selection(selection), m_model(new NoteModel(headings, this)) {
  setModel(m_model);
  setProperty("role", "notes");
  setItemDelegate(new NoteDelegate(m_model));
  setSelectionBehavior(SelectRows);
  setShowGrid(false);
  setTabKeyNavigation(false);
  setVerticalScrollMode(ScrollPerPixel);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(0);
  QHeaderView *header = horizontalHeader();
  header->setStretchLastSection(true);
  header->setDefaultAlignment(Qt::AlignLeft);
  header->setHighlightSections(false);
  header->setResizeContentsPrecision(50);
  connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex &now, const QModelIndex &before) {
            // Gaining the focus makes the first row current.
            if (before.isValid())
              choose(now);
          });
  connect(this, &NoteView::clicked, this, &NoteView::choose);
  connect(&selection, &Selection::focusChanged, this, &NoteView::showSelection);
}

void NoteView::setNotes(std::vector<Note> notes, const QString &notice) {
  m_notice = notes.empty() ? notice : "";
  horizontalHeader()->setVisible(!notes.empty());
  m_model->setNotes(std::move(notes));
  int widest = fontMetrics().horizontalAdvance('0') * 26;
  for (int column = 0; column + 1 < m_model->columnCount(); ++column)
    setColumnWidth(
        column,
        std::min(widest,
                 std::max(sizeHintForColumn(column) + 8,
                          horizontalHeader()->sectionSizeHint(column))));
  fitRows();
}

void NoteView::fitRows() {
  if (isVisible() && m_model->rowCount() <= mostFittedRows)
    resizeRowsToContents();
}

void NoteView::choose(const QModelIndex &index) {
  if (!index.isValid() || m_isFollowing)
    return;
  // Each step may replace the notes.
  Note note = m_model->notes()[index.row()];
  if (!note.function)
    return;
  m_selection.setTarget(note.target);
  m_selection.selectFunction(note.function, note.place);
}

void NoteView::showSelection() {
  QScopedValueRollback following(m_isFollowing, true);
  QItemSelection rows;
  for (int row = 0; const Note &note : m_model->notes()) {
    if (note.function && note.function == m_selection.function() &&
        note.target == m_selection.target() &&
        (note.place.Line == 0 || m_selection.coversLine(note.place.Line)))
      rows.select(m_model->index(row, 0),
                  m_model->index(row, m_model->columnCount() - 1));
    ++row;
  }
  selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
  if (!rows.isEmpty() && !hasFocus())
    scrollTo(rows[0].topLeft());
}

void NoteView::paintEvent(QPaintEvent *event) {
  QTableView::paintEvent(event);
  QPainter painter(viewport());
  paintNotice(painter, viewport()->rect(), m_notice);
}

void NoteView::resizeEvent(QResizeEvent *event) {
  QTableView::resizeEvent(event);
  fitRows();
}

DecisionView::DecisionView(Selection &selection)
    : NoteView(selection, {"Decision", "Line", "Reason"}) {
  setAccessibleName("Decisions");
  connect(&selection, &Selection::functionChanged, this, [this, &selection] {
    setNotes(decisionNotes(selection.function(), selection.column()),
             selection.lowering()
                 ? "There was nothing to decide."
                 : whyNothing(selection.function(), selection.column()));
  });
}

AdviceView::AdviceView(Selection &selection)
    : NoteView(selection, {"Rounding", "Line", "Change and gain"}) {
  setAccessibleName("Advice");
  connect(&selection, &Selection::functionChanged, this, [this, &selection] {
    const report::Lowering *lowering =
        loweringFor(selection.function(), selection.column());
    setNotes(adviceNotes(selection.function(), selection.column()),
             !lowering ? whyNothing(selection.function(), selection.column())
             : lowering->Advised ? "None of the changes that were tried pays."
                                 : "Tick “Look for advice” to have changes "
                                   "tried on the code.");
  });
}

ChangeView::ChangeView(Session &session)
    : NoteView(session.selection(), {"Change", "Function", "Target",
                                     "Operations", "Cycles", "Cause"}) {
  setAccessibleName("Changes");
  constexpr int operationsColumn = 3;
  sortByColumn(operationsColumn, Qt::DescendingOrder);
  setSortingEnabled(true);
  auto refresh = [this, &session] {
    const RunPointer &run = session.selection().run();
    if (session.changes() && run)
      setNotes(changeNotes(*session.changes(), *run),
               "No count differs from " + session.reference().name + '.');
    else
      setNotes({}, "Change a setting or save the source, and the differences "
                   "appear here.\nPin a run or open a baseline to keep "
                   "measuring from it.");
  };
  connect(&session, &Session::referenceChanged, this, refresh);
  // The notes point into the run.
  connect(&session.selection(), &Selection::costsChanged, this, refresh);
}

} // namespace matlens::gui
