#include "gui/view/CodeView.h"

#include "gui/model/Wording.h"
#include "gui/view/Parts.h"
#include "gui/view/Theme.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>

namespace matlens::gui {
namespace {

/// The widths of the margin's columns, in characters.
constexpr double costColumn = 6, decisionColumn = 2;

} // namespace

CodeView::CodeView()
    : m_highlighter(new Highlighter(document())), m_margin(new QWidget(this)) {
  setReadOnly(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse |
                          Qt::TextSelectableByKeyboard);
  setTabChangesFocus(true);
  setLineWrapMode(NoWrap);
  setFont(codeFont());
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  setAcceptDrops(false);
  m_margin->hide();
  m_margin->installEventFilter(this);
  connect(this, &CodeView::updateRequest, this, [this] { m_margin->update(); });
  connect(verticalScrollBar(), &QScrollBar::valueChanged, this,
          &CodeView::colourVisibleLines);
  connect(this, &CodeView::cursorPositionChanged, this, [this] {
    if (!m_isFollowing && !textCursor().hasSelection())
      emit lineChosen(textCursor().blockNumber() + 1);
  });
}

void CodeView::setCode(const QString &code, Language language) {
  m_notice.clear();
  viewport()->update();
  if (std::exchange(m_code, code) == code)
    return;
  QScopedValueRollback following(m_isFollowing, true);
  m_marked.clear();
  m_highlighter->setLanguage(language);
  setPlainText(code);
  colourVisibleLines();
  placeMargin();
}

void CodeView::setNotice(const QString &notice) {
  setCode({}, Language::C);
  m_notice = notice;
}

void CodeView::setNotes(std::map<unsigned, MarginNote> notes) {
  m_notes = std::move(notes);
  m_margin->show();
  placeMargin();
}

void CodeView::markLines(const std::vector<unsigned> &lines) {
  m_marked = lines;
  std::erase_if(m_marked, [&](unsigned line) {
    return line == 0 || line > unsigned(blockCount()) || m_code.isEmpty();
  });
  viewport()->update();
  if (m_marked.empty())
    return;
  unsigned top = lineAt(0), bottom = lineAt(viewport()->height());
  QScopedValueRollback following(m_isFollowing, true);
  if (m_marked.size() == 1 &&
      unsigned(textCursor().blockNumber()) + 1 != m_marked[0])
    setTextCursor(QTextCursor(document()->findBlockByNumber(m_marked[0] - 1)));
  constexpr int linesAbove = 4;
  if (std::ranges::none_of(m_marked, [&](unsigned line) {
        return top <= line && line <= bottom;
      }))
    verticalScrollBar()->setValue(int(m_marked[0]) - 1 - linesAbove);
}

void CodeView::showLines(unsigned first, unsigned last) {
  int top = verticalScrollBar()->value() + 1;
  if (int(first) < top || int(last) >= top + verticalScrollBar()->pageStep())
    verticalScrollBar()->setValue(int(first) - 2);
}

void CodeView::colourVisibleLines() {
  QTextBlock line = document()->findBlockByNumber(verticalScrollBar()->value());
  for (int left = height() / fontMetrics().height() + 2;
       left > 0 && line.isValid(); --left, line = line.next())
    m_highlighter->reveal(line);
}

unsigned CodeView::lineAt(int y) const {
  return cursorForPosition({0, y}).blockNumber() + 1;
}

void CodeView::placeMargin() {
  if (m_margin->isHidden())
    return;
  double characters =
      QString::number(blockCount()).size() + 1.5 + costColumn + decisionColumn;
  int width = m_code.isEmpty()
                  ? 0
                  : characters * QFontMetricsF(font()).horizontalAdvance('0');
  setViewportMargins(width, 0, 0, 0);
  m_margin->setGeometry(0, 0, width, height());
  m_margin->update();
}

void CodeView::forVisibleLines(
    const std::function<void(unsigned, QRectF)> &visit) const {
  for (QTextBlock block = firstVisibleBlock(); block.isValid();
       block = block.next()) {
    QRectF row = blockBoundingGeometry(block).translated(contentOffset());
    if (row.top() > viewport()->height())
      return;
    visit(block.blockNumber() + 1, {0, row.top(), double(width()),
                                    block.layout()->boundingRect().height()});
  }
}

void CodeView::paintMargin() {
  const Theme &t = theme();
  QPainter painter(m_margin);
  painter.fillRect(m_margin->rect(), t.base);
  painter.setClipRect(0, 0, m_margin->width(), viewport()->height());
  double digit = QFontMetricsF(font()).horizontalAdvance('0');
  forVisibleLines([&](unsigned line, QRectF row) {
    row.setWidth(m_margin->width() -
                 (costColumn + decisionColumn + 0.7) * digit);
    paintLine(painter, row, QString::number(line), font(), t.tint(t.quiet, 0.8),
              Qt::AlignRight);
    auto found = m_notes.find(line);
    if (found == m_notes.end())
      return;
    const MarginNote &note = found->second;
    QRectF cost(row.right() + 0.7 * digit, row.top(), costColumn * digit,
                row.height());
    painter.fillRect(cost, t.heat(note.heat));
    paintLine(painter, cost.adjusted(0, 0, -3, 0), note.cost, font(), t.text,
              Qt::AlignRight);
    if (note.hasTaken || note.hasDeclined)
      paintLine(painter,
                {cost.right(), row.top(), decisionColumn * digit, row.height()},
                note.hasDeclined ? "▲" : "●", font(),
                note.hasDeclined ? t.worse : t.better, Qt::AlignHCenter);
  });
}

bool CodeView::eventFilter(QObject *watched, QEvent *event) {
  if (watched != m_margin)
    return QPlainTextEdit::eventFilter(watched, event);
  if (event->type() == QEvent::Paint) {
    paintMargin();
  } else if (event->type() == QEvent::MouseButtonPress) {
    emit lineChosen(lineAt(static_cast<QMouseEvent *>(event)->position().y()));
  } else if (event->type() == QEvent::ToolTip) {
    auto *help = static_cast<QHelpEvent *>(event);
    auto note = m_notes.find(lineAt(help->y()));
    QStringList lines;
    if (note != m_notes.end())
      lines << note->second.counts << note->second.reasons;
    QToolTip::showText(help->globalPos(),
                       plainToolTip(lines.join('\n').trimmed()));
  } else {
    return false;
  }
  return true;
}

void CodeView::paintEvent(QPaintEvent *event) {
  QPainter painter(viewport());
  paintNotice(painter, viewport()->rect(), m_notice);
  forVisibleLines([&](unsigned line, QRectF row) {
    if (std::ranges::binary_search(m_marked, line))
      painter.fillRect(row, theme().tint(theme().accent, 0.15));
  });
  painter.end();
  QPlainTextEdit::paintEvent(event);
}

void CodeView::resizeEvent(QResizeEvent *event) {
  QPlainTextEdit::resizeEvent(event);
  colourVisibleLines();
  placeMargin();
}

void CodeView::changeEvent(QEvent *event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() == QEvent::PaletteChange)
    m_highlighter->rehighlight();
}

} // namespace matlens::gui
