#include "gui/view/FunctionPanel.h"

#include "gui/view/Parts.h"
#include "gui/view/Theme.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace matlens::gui {
namespace {

class FigureDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override {
    QStyleOptionViewItem item = option;
    initStyleOption(&item, index);
    QString figure = std::exchange(item.text, {});
    item.widget->style()->drawControl(QStyle::CE_ItemViewItem, &item, painter,
                                      item.widget);
    const Theme &t = theme();
    int column = index.column();
    painter->save();
    paintBar(*painter, item.rect.adjusted(2, 3, -2, -3),
             index.data(FunctionModel::shareRole).toDouble(),
             column == FunctionModel::Known ? t.tint(t.target("auto"), 0.35)
                                            : t.tint(t.hot, 0.6));
    QColor colour = figure == "none"                  ? t.quiet
                    : column == FunctionModel::Gain   ? t.better
                    : column != FunctionModel::Change ? t.text
                    : figure.startsWith("−")          ? t.better
                                                      : t.worse;
    paintLine(*painter, QRectF(item.rect).adjusted(0, 0, -4, 0), figure,
              item.font, colour, Qt::AlignRight);
    painter->restore();
  }
};

} // namespace

FunctionPanel::FunctionPanel(Session &session)
    : m_session(session), m_selection(session.selection()),
      m_model(new FunctionModel), m_filter(new QLineEdit),
      m_tree(new QTreeView), m_footnote(new ElidedLabel),
      m_quietOnes(new QCheckBox) {
  m_model->setParent(this);
  m_filter->setObjectName("filter");
  m_filter->setPlaceholderText("Filter by function or file");
  m_filter->setAccessibleName("Filter functions");
  m_filter->setClearButtonEnabled(true);
  auto *measures = new QComboBox;
  measures->setObjectName("measure");
  measures->setAccessibleName("Work");
  measures->setToolTip("What work, bars and heat stand for");
  for (const Measure *choice : measure::choices)
    measures->addItem(choice->title);
  m_footnote->setObjectName("footnote");
  m_quietOnes->setObjectName("quiet ones");
  m_quietOnes->setToolTip(
      "Functions without any work, or that the profile never ran");
  setUpList();
  stack(this, {headerBar({m_filter, measures}), m_tree,
               headerBar({m_footnote, m_quietOnes})});
  setFocusProxy(m_tree);

  connect(m_filter, &QLineEdit::textChanged, m_model,
          &FunctionModel::setFilter);
  connect(m_filter, &QLineEdit::returnPressed, this, [this] {
    m_tree->setCurrentIndex(m_model->index(0, 0));
    m_tree->setFocus();
  });
  connect(m_quietOnes, &QCheckBox::toggled, m_model,
          &FunctionModel::showQuietOnes);
  connect(measures, &QComboBox::currentIndexChanged, this,
          [this](int at) { m_selection.setMeasure(*measure::choices[at]); });
  connect(&m_selection, &Selection::costsChanged, this, [this] {
    m_model->setCosts(m_selection.run(), m_selection.measure());
  });
  connect(&session, &Session::referenceChanged, this, [this] {
    m_model->setChanges(m_session.changes());
    m_tree->setColumnHidden(FunctionModel::Change,
                            m_session.reference().name.isEmpty());
  });
  connect(&session.counter(), &Counter::progressed, this,
          &FunctionPanel::showFootnote);
  connect(m_model, &FunctionModel::modelAboutToBeReset, this,
          &FunctionPanel::beforeReset);
  connect(m_model, &FunctionModel::modelReset, this,
          &FunctionPanel::afterReset);
  connect(&m_selection, &Selection::focusChanged, this,
          &FunctionPanel::showSelection);
  auto choose = [this](const QModelIndex &index) {
    auto [function, place] = m_model->item(index);
    if (function && !m_isFollowing)
      m_selection.selectFunction(function, place);
  };
  connect(m_tree->selectionModel(), &QItemSelectionModel::currentChanged, this,
          choose);
  connect(m_tree, &QTreeView::clicked, this, choose);
  showFootnote();
}

void FunctionPanel::setUpList() {
  m_tree->setObjectName("functions");
  m_tree->setAccessibleName("Functions");
  m_tree->setModel(m_model);
  m_tree->setUniformRowHeights(true);
  m_tree->setAllColumnsShowFocus(true);
  m_tree->setIndentation(13);
  m_tree->setTextElideMode(Qt::ElideMiddle);
  m_tree->sortByColumn(FunctionModel::Work, Qt::DescendingOrder);
  m_tree->setSortingEnabled(true);
  m_tree->setColumnHidden(FunctionModel::Change, true);
  QHeaderView *header = m_tree->header();
  header->setStretchLastSection(false);
  header->setSectionResizeMode(FunctionModel::Name, QHeaderView::Stretch);
  auto *figures = new FigureDelegate(this);
  for (auto [column, widest] : {std::pair(FunctionModel::Work, "~888M+"),
                                {FunctionModel::Cycles, "~888M+"},
                                {FunctionModel::Gain, "8.88×"},
                                {FunctionModel::Change, "Change "},
                                {FunctionModel::Known, "Known "}}) {
    header->resizeSection(column, fontMetrics().horizontalAdvance(widest) + 12);
    m_tree->setItemDelegateForColumn(column, figures);
  }
}

void FunctionPanel::focusFilter() {
  m_filter->setFocus();
  m_filter->selectAll();
}

void FunctionPanel::beforeReset() {
  m_scrolled = m_tree->verticalScrollBar()->value();
  QModelIndex current = m_tree->currentIndex().siblingAtColumn(0);
  m_wasOpen = m_tree->isExpanded(current) || current.parent().isValid();
}

void FunctionPanel::afterReset() {
  showSelection();
  if (m_wasOpen)
    m_tree->expand(m_tree->currentIndex());
  showFootnote();
}

void FunctionPanel::showFootnote() {
  const Counter &counter = m_session.counter();
  const Progress &progress = counter.progress();
  QStringList parts;
  if (progress.stage != Progress::Idle && progress.of > 1)
    parts << QString(progress.stage == Progress::Counting
                         ? "%1 of %2 files"
                         : "cycles for %1 of %2 files")
                 .arg(progress.done)
                 .arg(progress.of);
  if (m_selection.run())
    parts << text(counted(m_model->rowCount(), "function")) +
                 (m_model->hasProfile() ? ", in all calls" : ", per call");
  if (counter.failures() != 0)
    parts << text(counted(counter.failures(), "file")) + " failed";
  m_footnote->setText(parts.join(" · "));
  m_quietOnes->setText(QString("Show %1 idle").arg(m_model->quietOnes()));
  m_quietOnes->setVisible(m_model->quietOnes() != 0);
}

void FunctionPanel::showSelection() {
  const report::Function *function = m_selection.function();
  if (m_model->item(m_tree->currentIndex()).function == function)
    return;
  QScopedValueRollback following(m_isFollowing, true);
  m_tree->setCurrentIndex(m_model->find(function));
  std::optional key = function ? std::optional(function->key()) : std::nullopt;
  if (std::exchange(m_shown, key) == key) {
    m_tree->doItemsLayout();
    m_tree->verticalScrollBar()->setValue(m_scrolled);
  }
}

} // namespace matlens::gui
