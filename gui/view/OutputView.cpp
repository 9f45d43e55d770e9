#include "gui/view/OutputView.h"

#include "gui/model/Listing.h"
#include "gui/view/CodeView.h"
#include "gui/view/Parts.h"

#include <QComboBox>
#include <QScrollBar>

namespace matlens::gui {
namespace {

const QString working = "Lowering…";

/// Runs `matlens lower`, but only while it can be seen.
class Pane : public QWidget {
public:
  Pane(Session &session, const QString &side, const QString &target)
      : m_session(session), m_selection(session.selection()) {
    for (const QString &name : knownTargets())
      m_target->addItem(targetTitle(name), name);
    m_target->setCurrentIndex(m_target->findData(target));
    m_kind->addItem("LLVM IR", "ll");
    m_kind->addItem("Assembly", "asm");
    m_kind->setCurrentIndex(1);
    for (auto [widget, name] :
         {std::pair<QWidget *, QString>(m_target, "target"),
          {m_kind, "kind"},
          {m_code, "output"}}) {
      widget->setObjectName(side + ' ' + name);
      widget->setAccessibleName(widget->objectName());
    }
    stack(this, {headerBar({m_target, m_kind, m_remark}, 2), m_code});

    for (QComboBox *choice : {m_target, m_kind})
      connect(choice, &QComboBox::currentIndexChanged, this, &Pane::refresh);
    connect(&m_selection, &Selection::functionChanged, this, &Pane::refresh);
    connect(&m_selection, &Selection::focusChanged, this, &Pane::showSelection);
    connect(&m_job, &Job::busyChanged, this, [this] {
      if (m_job.isBusy() || m_code->notice() != working)
        return;
      m_code->setNotice("Cancelled.");
      m_asked = {};
    });
    connect(m_code, &CodeView::lineChosen, this, &Pane::choose);
  }

protected:
  void showEvent(QShowEvent *) override { refresh(); }

private:
  QString target() const { return m_target->currentData().toString(); }

  void showNotice(const QString &notice) {
    m_origins.clear();
    m_code->setNotice({});
    m_job.cancel();
    m_code->setNotice(notice);
  }

  void refresh() {
    const report::Function *function = m_selection.function();
    bool isSpirv = target().startsWith("spirv");
    m_kind->setItemText(1, isSpirv ? "SPIR-V" : "Assembly");
    Asked asked{m_selection.run(), function, m_target->currentIndex(),
                m_kind->currentIndex()};
    if (!isVisible() || std::exchange(m_asked, asked) == asked)
      return;
    QString narrow = presumedNarrowing(function, target());
    m_remark->setFullText(narrow.isEmpty() ? "" : "as " + narrow);
    Request request = m_session.answered();
    if (!function ||
        (loweringFor(function, target()) && !shownFor(function, target())))
      return showNotice(whyNothing(function, target()));
    if (!request.hasCode())
      return showNotice("Reports and remarks hold no code. Open the source to "
                        "see what it is lowered to.");

    request.targets = QStringList(target());
    if (!narrow.isEmpty())
      request.whatIf.options["narrow"] = narrow;
    // Otherwise assembly does not say where it came from.
    if (!isSpirv)
      request.whatIf.flags.prepend("-g ");
    QString symbol = text(function->Symbol);
    QString kind = m_kind->currentData().toString();
    showNotice(working);
    m_job.run(request.lower(m_session.locate(function->File), symbol, kind),
              [=, this](const Outcome &outcome) {
                if (!outcome.succeeded)
                  return showNotice(outcome.messages);
                m_job.compute(
                    [=] {
                      return kind == "ll" ? listIr(outcome.output, symbol)
                             : isSpirv ? listSpirv(outcome.output)
                                       : listAssembly(outcome.output, symbol);
                    },
                    std::bind_front(&Pane::showListing, this,
                                    kind == "ll" ? Language::Ir
                                                 : Language::Assembly));
              });
  }

  void showListing(Language language, const Listing &listing) {
    m_origins = listing.origins;
    m_code->setCode(listing.text, language);
    // Prologues all look alike.
    constexpr unsigned linesAbove = 5;
    if (unsigned line = firstMultiply(listing); line > 2 * linesAbove)
      m_code->verticalScrollBar()->setValue(line - linesAbove);
    showSelection();
  }

  void showSelection() {
    if (!isVisible())
      return;
    const report::Lowering *lowering =
        shownFor(m_selection.function(), target());
    std::vector<unsigned> lines;
    for (unsigned at = 0; at < m_origins.size(); ++at) {
      auto [line, node] = m_origins[at];
      if (node && lowering && *node < lowering->Nodes.size()
              ? m_selection.covers(*lowering, lowering->Nodes[*node])
              : m_selection.coversLine(line))
        lines.push_back(at + 1);
    }
    m_code->markLines(lines);
  }

  void choose(unsigned at) {
    if (at > m_origins.size())
      return;
    auto [line, node] = m_origins[at - 1];
    if (node && m_selection.targets().contains(target())) {
      m_selection.setTarget(target());
      m_selection.selectNode(*node);
    } else if (line != 0) {
      m_selection.selectLine(m_selection.function()->File, line);
    }
  }

  using Asked = std::tuple<RunPointer, const report::Function *, int, int>;

  Session &m_session;
  Selection &m_selection;
  QComboBox *m_target = new QComboBox, *m_kind = new QComboBox;
  ElidedLabel *m_remark = new ElidedLabel("quiet");
  CodeView *m_code = new CodeView;
  Asked m_asked;
  std::vector<Listing::Origin> m_origins;
  Job &m_job = m_session.newJob();
};

} // namespace

OutputView::OutputView(Session &session) {
  setHandleWidth(1);
  addWidget(new Pane(session, "left", "tiles"));
  addWidget(new Pane(session, "right", "amx"));
  setSizes({1, 1});
}

} // namespace matlens::gui
