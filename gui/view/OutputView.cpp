#include "gui/view/OutputView.h"

#include "gui/view/ListingPane.h"
#include "gui/view/Parts.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>

namespace matlens::gui {

OutputView::OutputView(Session &session)
    : m_session(session), m_kind(new QComboBox), m_search(new QLineEdit),
      m_difference(new QToolButton), m_left(new ListingPane(session, "left")),
      m_right(new ListingPane(session, "right")) {
  m_kind->setObjectName("kind");
  m_kind->setAccessibleName("Kind of code");
  m_kind->addItem("Assembly or SPIR-V", "asm");
  m_kind->addItem("LLVM IR", "ll");
  m_search->setObjectName("search");
  m_search->setAccessibleName("Search the listings");
  m_search->setPlaceholderText("Search; Enter finds the next");
  m_difference->setObjectName("difference");
  m_difference->setText("Against the pinned run");
  m_difference->setProperty("role", "chip");
  m_difference->setCheckable(true);
  auto *saveButton = new QToolButton;
  saveButton->setObjectName("save listing");
  saveButton->setText("Save…");
  saveButton->setAutoRaise(true);
  auto *panes = new QSplitter;
  panes->setHandleWidth(1);
  panes->addWidget(m_left);
  panes->addWidget(m_right);
  panes->setSizes({1, 1});
  stack(this,
        {headerBar({m_kind, m_search, m_difference, saveButton}, 1), panes})
      ->setStretchFactor(panes, 1);

  Selection &selection = session.selection();
  connect(m_left, &ListingPane::targetChosen, &selection,
          [&selection](const QString &target) { selection.setTarget(target); });
  connect(m_right, &ListingPane::targetChosen, this, &OutputView::refresh);
  connect(m_left, &ListingPane::listed, this, &OutputView::showDifference);
  connect(m_kind, &QComboBox::currentIndexChanged, this, &OutputView::refresh);
  connect(m_difference, &QToolButton::toggled, this, &OutputView::refresh);
  connect(&selection, &Selection::functionChanged, this, &OutputView::refresh);
  connect(&session, &Session::referenceChanged, this,
          &OutputView::keepPinnedListings);
  for (ListingPane *pane : {m_left, m_right}) {
    connect(
        m_search, &QLineEdit::textChanged, pane,
        [pane](const QString &words) { pane->find(words, /*next=*/false); });
    connect(m_search, &QLineEdit::returnPressed, pane,
            [this, pane] { pane->find(m_search->text(), /*next=*/true); });
  }
  connect(saveButton, &QToolButton::clicked, this, &OutputView::save);
  m_difference->setEnabled(false);
}

void OutputView::refresh() {
  if (!isVisible())
    return;
  QString kind = m_kind->currentData().toString();
  m_left->list(m_session.selection().column(), kind);
  if (m_difference->isChecked())
    showDifference();
  else
    m_right->list(m_right->target(), kind);
}

void OutputView::keepPinnedListings() {
  const Reference &reference = m_session.reference();
  RunPointer pinned =
      reference.isPinned && reference.path.isEmpty() ? reference.run : nullptr;
  if (std::exchange(m_pinned, pinned) == pinned)
    return;
  m_pinnedJob.cancel();
  m_pinnedListings.clear();
  m_difference->setEnabled(pinned != nullptr);
  if (!pinned)
    m_difference->setChecked(false);
  const Selection &selection = m_session.selection();
  if (!pinned || !selection.function())
    return;
  Key assembly(selection.function()->Symbol, selection.target(), "asm"),
      ir = assembly;
  std::get<2>(ir) = "ll";
  fetchPinned(assembly,
              [this, ir] { fetchPinned(ir, [this] { showDifference(); }); });
}

void OutputView::fetchPinned(const Key &key,
                             const std::function<void()> &then) {
  auto [symbol, column, kind] = key;
  const report::Function *function = m_pinned->bySymbol.value(text(symbol));
  const report::Lowering *lowering = shownFor(function, column);
  if (!lowering || !m_session.hasSourcesOfReference() ||
      !m_session.request().hasCode())
    return;
  fetchListing(m_pinnedJob, m_session.reference().request,
               {m_pinned->inputOf(*function), *function}, *lowering, kind,
               [this, key, then](const Listing &listing) {
                 m_pinnedListings[key] = listing;
                 then();
               });
}

void OutputView::showDifference() {
  const Selection &selection = m_session.selection();
  if (!m_difference->isChecked() || !selection.function())
    return;
  Key key(selection.function()->Symbol, selection.target(),
          m_kind->currentData().toString());
  if (!m_pinnedListings.contains(key) && !m_pinnedJob.isBusy())
    fetchPinned(key, [this] { showDifference(); });
  auto before = m_pinnedListings.find(key);
  if (before == m_pinnedListings.end())
    return m_right->showNotice(
        m_pinnedJob.isBusy()
            ? "Lowering…"
            : "The pinned run has no such listing. Only the function and the "
              "target that were selected keep theirs when the source changes.");
  if (before->second.origins.empty() || m_left->listing().origins.empty())
    return m_right->showNotice(
        before->second.origins.empty() ? before->second.text : "");
  m_right->showDifference(differenceOf(before->second, m_left->listing()));
}

void OutputView::save() {
  QString text = m_left->listing().text;
  if (m_left->listing().origins.empty())
    return;
  QString path = QFileDialog::getSaveFileName(this, "Save the listing");
  if (!path.isEmpty())
    m_session.save(path, text.toUtf8() + '\n');
}

} // namespace matlens::gui
