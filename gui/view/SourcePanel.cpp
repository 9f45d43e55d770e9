#include "gui/view/SourcePanel.h"

#include "gui/view/Theme.h"

#include <QFileDialog>
#include <QRegularExpression>
#include <QScrollBar>
#include <QStringDecoder>
#include <QToolButton>

#include <set>

namespace matlens::gui {
namespace {

constexpr qint64 largestSource = 4 << 20;

/// A call carries its callee. The lines inside that are charged only for the
/// selected function, and only if the callee has no figures of its own.
void chargeWhole(const report::Whole &whole, const auto &isChargedElsewhere,
                 const auto &charge) {
  for (const report::LineWork &line : whole.Lines)
    if (const report::Callee &in = whole.Subprograms[line.Subprogram];
        !in.IsLibrary && (!in.Parent || !isChargedElsewhere(in)))
      charge(line.Where, asCounts(line.Done));
  for (const report::Callee &callee : whole.Subprograms)
    if (callee.Parent == 0U ||
        (callee.Parent &&
         !isChargedElsewhere(whole.Subprograms[*callee.Parent])))
      charge(callee.CalledAt, asCounts(callee.Inclusive));
}

/// A line carries what was written on it and what it calls.
std::map<unsigned, MarginNote> annotate(const Selection &selection,
                                        const std::string &file) {
  std::map<unsigned, report::Counts> costs;
  std::map<unsigned, MarginNote> notes;
  std::map<unsigned, QStringList> reasons;
  auto charge = [&](const report::Location &place, const report::Counts &cost) {
    if (place.Line != 0 && place.File == file)
      costs[place.Line] += cost;
  };
  std::vector<const report::Function *> functions =
      selection.run()->functionsIn(file, selection.place().Line);
  std::set<unsigned> heads;
  for (const report::Function *function : functions)
    if (function->File == file)
      heads.insert(function->Line);
  for (const report::Function *function : functions) {
    const report::Lowering *lowering = shownFor(function, selection.column());
    if (lowering && lowering->AllWork) {
      chargeWhole(
          *lowering->AllWork,
          [&](const report::Callee &callee) {
            return function != selection.function() ||
                   heads.contains(callee.Where.Line);
          },
          charge);
    } else if (lowering) {
      for (const report::Node &node : lowering->Nodes) {
        charge(node.Site, node.Cost);
        if (node.Where.Line != node.Site.Line ||
            node.Where.File != node.Site.File)
          charge(node.Where, node.Cost);
      }
      // Remarks have no nodes.
      if (lowering->Nodes.empty())
        for (const report::Expression &expression : lowering->Expressions)
          charge(expression.Where, expression.Own);
    }
    for (const report::Decision *decision :
         decisionsFor(function, selection.column()))
      if (decision->Where.File == file) {
        MarginNote &note = notes[decision->Where.Line];
        (decision->Taken ? note.hasTaken : note.hasDeclined) = true;
        reasons[decision->Where.Line]
            << (decision->Taken ? "● " : "▲ ") + prose(decision->reason());
      }
  }

  const Measure &measure = selection.measure();
  uint64_t largest = 0;
  for (const auto &[line, cost] : costs)
    largest = std::max(largest, measure.of(cost));
  for (const auto &[line, cost] : costs) {
    MarginNote &note = notes[line];
    note.cost = compact(measure.of(cost));
    note.heat = share(measure.of(cost), largest);
    note.counts = inWords(cost);
  }
  for (auto &[line, lines] : reasons) {
    lines.removeDuplicates();
    notes[line].reasons = lines;
  }
  return notes;
}

unsigned lastLine(const report::Function &function,
                  const report::Lowering *lowering) {
  unsigned last = function.Outlines.empty()
                      ? function.Line
                      : function.Outlines[0].Statements.back().Line;
  if (lowering)
    for (const report::Node &node : lowering->Nodes)
      if (node.Site.File == function.File)
        last = std::max(last, node.Site.Line);
  return last;
}

} // namespace

SourcePanel::SourcePanel(Session &session)
    : m_session(session), m_title(new ElidedLabel("caption")),
      m_key(plainLabel("● taken   ▲ declined", "quiet")),
      m_reasons(plainLabel({}, "footnote")), m_locate(new QToolButton),
      m_code(new CodeView) {
  m_code->setObjectName("source");
  m_code->setAccessibleName("Source");
  m_locate->setText("Locate…");
  m_reasons->setObjectName("reasons");
  m_reasons->setWordWrap(true);
  m_reasons->setAlignment(Qt::AlignTop);
  m_reasons->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
  m_reasons->setMaximumHeight(5 * fontMetrics().lineSpacing() + 9);
  stack(this, {headerBar({m_title, m_key, m_locate}), m_code, m_reasons});
  setFocusProxy(m_code);

  Selection &selection = session.selection();
  connect(&selection, &Selection::costsChanged, this, &SourcePanel::load);
  connect(&selection, &Selection::focusChanged, this,
          &SourcePanel::showSelection);
  connect(&session, &Session::sourcesMoved, this, [this] {
    load();
    showSelection();
  });
  connect(m_code, &CodeView::lineChosen, this, [this](unsigned line) {
    m_session.selection().selectLine(m_file, line);
  });
  connect(&session, &Session::messageChanged, this, &SourcePanel::showErrors);
  connect(m_locate, &QToolButton::clicked, this, &SourcePanel::askForFile);
}

void SourcePanel::load() {
  const Selection &selection = m_session.selection();
  bool isSameFile = std::exchange(m_file, fileToShow()) == fileToShow();
  QString name = text(m_file);
  QFile file(m_session.locate(m_file));
  bool isMissing = !m_file.empty() && file.fileName().isEmpty();
  m_title->setText(name.isEmpty() ? "Source" : name.section('/', -1));
  m_title->setToolTip(plainToolTip(file.fileName()));
  m_locate->setVisible(isMissing);
  m_key->hide();
  if (!selection.function() && m_file.empty())
    return m_code->setNotice({});
  if (m_file.empty())
    return m_code->setNotice("The report does not say where this function is "
                             "defined. Compile it with -g.");
  if (isMissing)
    return m_code->setNotice(
        "The source file " + name +
        " was not found. It may have moved, or the report may come from "
        "another machine. The figures do not need it.");
  if (!file.open(QIODevice::ReadOnly))
    return m_code->setNotice(name + " cannot be read: " + file.errorString());
  QByteArray bytes = file.read(largestSource + 1);
  if (bytes.size() > largestSource || bytes.contains('\0'))
    return m_code->setNotice(name +
                             " is not shown: it is binary, or larger than " +
                             inBytes(largestSource) + '.');

  // A compiler ends no line at these, but the widget would.
  QString code = QStringDecoder(QStringDecoder::Utf8)(bytes);
  code.replace(QChar::ParagraphSeparator, ' ')
      .replace(QChar::LineSeparator, ' ');
  int scrolled = m_code->verticalScrollBar()->value();
  m_code->setCode(code, name.endsWith(".ll") ? Language::Ir : Language::C);
  m_code->setNotes(selection.run() ? annotate(selection, m_file)
                                   : std::map<unsigned, MarginNote>());
  m_key->setVisible(selection.function());
  if (isSameFile)
    m_code->verticalScrollBar()->setValue(scrolled);
}

void SourcePanel::showSelection() {
  const report::Location &place = m_session.selection().place();
  if (fileToShow() != m_file)
    load();
  auto note = m_code->notes().find(place.Line);
  QStringList reasons;
  if (note != m_code->notes().end() && m_code->notice().isEmpty())
    reasons = note->second.reasons;
  constexpr int mostReasons = 3;
  if (qsizetype more = reasons.size() - mostReasons + 1; more > 1)
    reasons = reasons.mid(0, mostReasons - 1)
              << QString("and %1 more under Decisions").arg(more);
  m_reasons->setText(reasons.join('\n'));
  m_reasons->setVisible(!reasons.isEmpty());
  layout()->activate();
  m_code->markLines({place.Line});
  // A click on the line must not move it from under the mouse.
  const report::Function *function = m_session.selection().function();
  if (function && place.Line == function->Line &&
      place.File == function->File && !m_code->hasFocus())
    m_code->showLines(place.Line,
                      lastLine(*function, m_session.selection().lowering()));
}

/// Without a function, the input is still worth seeing: it may not compile.
std::string SourcePanel::fileToShow() const {
  if (m_session.selection().function())
    return m_session.selection().place().File;
  QString input = m_session.request().inputs.value(0);
  return QFileInfo(input).isFile() && kindOf(input) == InputKind::Code
             ? input.toStdString()
             : "";
}

void SourcePanel::showErrors() {
  if (m_session.selection().function())
    return;
  load();
  QRegularExpression error('^' + QRegularExpression::escape(text(m_file)) +
                               R"(:(\d+):(\d+:)? (fatal )?error)",
                           QRegularExpression::MultilineOption);
  std::set<unsigned> lines;
  for (const QRegularExpressionMatch &found :
       error.globalMatch(m_session.message().details))
    lines.insert(found.captured(1).toUInt());
  m_code->markLines({lines.begin(), lines.end()});
}

void SourcePanel::askForFile() {
  QString path = QFileDialog::getOpenFileName(this, "Locate " + text(m_file));
  if (!path.isEmpty())
    m_session.relocate(m_file, path);
}

} // namespace matlens::gui
