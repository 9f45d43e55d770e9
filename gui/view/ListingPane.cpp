#include "gui/view/ListingPane.h"

#include "gui/view/CodeView.h"
#include "gui/view/Parts.h"

#include <QComboBox>
#include <QScrollBar>

namespace matlens::gui {

static const QString working = "Lowering…";

void fetchListing(Job &job, const Request &request, const Subject &of,
                  const report::Lowering &lowering, const QString &kind,
                  const std::function<void(const Listing &)> &done) {
  job.run(request.lower(of, lowering, kind),
          [=, &job, symbol = text(of.function.Symbol),
           isSpirv = lowering.Kernel.has_value()](const Outcome &outcome) {
            if (!outcome.succeeded)
              return done({outcome.messages});
            job.compute(
                [=] {
                  return kind == "ll" ? listIr(outcome.output, symbol)
                         : isSpirv    ? listSpirv(outcome.output)
                                      : listAssembly(outcome.output, symbol);
                },
                done);
          });
}

ListingPane::ListingPane(Session &session, const QString &side)
    : m_session(session), m_selection(session.selection()),
      m_target(new QComboBox), m_remark(new ElidedLabel("quiet")),
      m_code(new CodeView) {
  for (auto [widget, name] : {std::pair<QWidget *, QString>(m_target, "target"),
                              {m_code, "output"}}) {
    widget->setObjectName(side + ' ' + name);
    widget->setAccessibleName(widget->objectName());
  }
  m_target->setMinimumContentsLength(10);
  stack(this, {headerBar({m_target, m_remark}, 1), m_code});

  connect(m_target, &QComboBox::activated, this, [this] {
    m_column = m_target->currentData().toString();
    emit targetChosen(target());
  });
  connect(&m_selection, &Selection::focusChanged, this,
          &ListingPane::showSelection);
  connect(&m_job, &Job::busyChanged, this, [this] {
    if (m_job.isBusy() || m_code->notice() != working)
      return;
    m_code->setNotice("Cancelled.");
    m_asked.clear();
  });
  connect(m_code, &CodeView::lineChosen, this, &ListingPane::choose);
}

void ListingPane::showNotice(const QString &notice) {
  m_listing = {};
  m_asked.clear();
  m_code->setNotice({});
  m_job.cancel();
  m_code->setNotice(notice);
  m_remark->clear();
}

void ListingPane::list(const ColumnKey &column, const QString &kind) {
  const QStringList &targets = m_selection.targets();
  m_column = targets.contains(column.target()) ? column : targets.value(0);
  m_kind = kind;
  m_target->clear();
  for (const QString &name : targets)
    m_target->addItem(targetTitle(name), name);
  m_target->setCurrentIndex(targets.indexOf(target()));
  m_target->show();

  const report::Lowering *lowering = shownFor(m_selection.function(), m_column);
  if (!lowering)
    return showNotice(whyNothing(m_selection.function(), m_column));
  if (!m_session.canRun())
    return showNotice("Reports and remarks hold no code. Open the source to "
                      "see what it is lowered to.");
  const Request &request = m_session.request();
  QStringList asked = request.lower(m_session.subject(), *lowering, kind);
  asked << (lowering->AllWork ? text(lowering->AllWork->Hash) : "")
        << QString::number(m_selection.function()->Line);
  if (asked == m_asked)
    return;
  showNotice(working);
  m_asked = asked;
  m_remark->setFullText(
      text(lowering->Cpu) +
      (lowering->Narrow.empty() ? "" : ", as " + text(lowering->Narrow)) +
      (lowering->Kernel ? "" : "; the margin has the runs in one call"));
  fetchListing(m_job, request, m_session.subject(), *lowering, kind,
               [this](const Listing &listing) {
                 if (listing.origins.empty())
                   return m_code->setNotice(listing.text);
                 showListing(listing);
                 emit listed();
               });
}

void ListingPane::showDifference(const Listing &difference) {
  showNotice({});
  m_target->hide();
  showListing(difference);
  QStringList lines = difference.text.split('\n');
  auto linesWith = [&](QChar sign) {
    return std::ranges::count_if(
        lines, [&](const QString &line) { return line.startsWith(sign); });
  };
  m_remark->setFullText(QString("Against the pinned run: %1 lines new, %2 gone")
                            .arg(linesWith('+'))
                            .arg(linesWith('-')));
  auto first = std::ranges::find_if(
      lines, [](const QString &line) { return !line.startsWith(' '); });
  if (unsigned number = first - lines.begin() + 1; first != lines.end())
    m_code->showLines(number, number + 1);
}

void ListingPane::showListing(const Listing &listing) {
  m_listing = listing;
  m_code->setCode(listing.text,
                  m_kind == "ll" ? Language::Ir : Language::Assembly);
  uint64_t most = 0;
  for (const Listing::Origin &origin : listing.origins)
    most = std::max(most, origin.runs.value_or(0));
  std::map<unsigned, MarginNote> notes;
  unsigned hottest = 0;
  for (unsigned line = 1; const Listing::Origin &origin : listing.origins) {
    if (origin.runs)
      notes[line] = {.cost = compact(*origin.runs),
                     .heat = share(*origin.runs, most),
                     .counts = "Runs " + grouped(*origin.runs) +
                               " times in one call"};
    if (hottest == 0 && most > 1 && origin.runs == most)
      hottest = line;
    ++line;
  }
  m_code->setNotes(std::move(notes));
  // Prologues all look alike.
  constexpr unsigned linesAbove = 2;
  if (unsigned line = hottest ? hottest : firstMultiply(listing);
      line > 5 * linesAbove)
    m_code->verticalScrollBar()->setValue(line - linesAbove);
  showSelection();
}

void ListingPane::find(const QString &words, bool next) {
  QTextCursor cursor = m_code->textCursor();
  QTextCursor found = m_code->document()->find(
      words, next ? cursor.selectionEnd() : cursor.selectionStart());
  if (found.isNull())
    found = m_code->document()->find(words);
  if (!found.isNull())
    m_code->setTextCursor(found);
}

void ListingPane::showSelection() {
  if (!isVisible() || !m_selection.function())
    return;
  const report::Lowering *lowering = shownFor(m_selection.function(), m_column);
  std::vector<unsigned> lines;
  for (unsigned at = 0; at < m_listing.origins.size(); ++at) {
    auto [line, node, runs] = m_listing.origins[at];
    if (node && lowering && *node < lowering->Nodes.size()
            ? m_selection.covers(*lowering, lowering->Nodes[*node])
            : m_selection.coversLine(line))
      lines.push_back(at + 1);
  }
  m_code->markLines(lines);
}

void ListingPane::choose(unsigned at) {
  if (at > m_listing.origins.size())
    return;
  auto [line, node, runs] = m_listing.origins[at - 1];
  if (node && m_column == m_selection.column())
    m_selection.selectNode(*node);
  else if (line != 0)
    m_selection.selectLine(m_selection.function()->File, line);
}

} // namespace matlens::gui
