#include "gui/view/FunctionPanel.h"

#include "gui/view/Parts.h"
#include "gui/view/Theme.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace matlens::gui {
namespace {

/// With more matches than this, opening them all helps nobody.
constexpr int mostFunctionsOpened = 50;

class CostDelegate : public QStyledItemDelegate {
public:
  CostDelegate(const Selection &selection, QObject *parent)
      : QStyledItemDelegate(parent), m_selection(selection) {}

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override {
    QStyleOptionViewItem item = option;
    initStyleOption(&item, index);
    QString figure = std::exchange(item.text, {});
    item.widget->style()->drawControl(QStyle::CE_ItemViewItem, &item, painter,
                                      item.widget);
    painter->save();
    QRectF area = item.rect.adjusted(2, 3, -4, -3);
    paintBar(*painter, area, index.data(FunctionModel::shareRole).toDouble(),
             theme().tint(theme().target(m_selection.target()),
                          index.column() == FunctionModel::Self ? 0.3 : 0.5));
    paintLine(*painter, QRectF(item.rect).adjusted(0, 0, -7, 0), figure,
              item.font, figure == "declined" ? theme().quiet : theme().text,
              Qt::AlignRight);
    painter->restore();
  }

private:
  const Selection &m_selection;
};

} // namespace

FunctionPanel::FunctionPanel(Selection &selection)
    : m_selection(selection), m_model(new FunctionModel),
      m_filter(new QLineEdit), m_tree(new QTreeView),
      m_footnote(new ElidedLabel("footnote")) {
  m_model->setParent(this);
  m_filter->setObjectName("filter");
  m_filter->setPlaceholderText("Filter functions");
  m_filter->setAccessibleName("Filter functions");
  m_filter->setClearButtonEnabled(true);
  auto *measures = new QComboBox;
  measures->setObjectName("measure");
  measures->setAccessibleName("Cost");
  measures->setToolTip("What bars and heat stand for");
  for (const Measure *choice : measure::choices)
    measures->addItem(choice->title);

  m_tree->setObjectName("functions");
  m_tree->setAccessibleName("Functions");
  m_tree->setModel(m_model);
  m_tree->setUniformRowHeights(true);
  m_tree->setAllColumnsShowFocus(true);
  m_tree->setIndentation(13);
  m_tree->sortByColumn(FunctionModel::Inclusive, Qt::DescendingOrder);
  m_tree->setSortingEnabled(true);
  QHeaderView *header = m_tree->header();
  header->setStretchLastSection(false);
  header->setSectionResizeMode(FunctionModel::Name, QHeaderView::Stretch);
  int digit = fontMetrics().horizontalAdvance('0');
  header->resizeSection(FunctionModel::Inclusive, 11 * digit);
  header->resizeSection(FunctionModel::Self, 9 * digit);
  auto *bars = new CostDelegate(selection, this);
  m_tree->setItemDelegateForColumn(FunctionModel::Inclusive, bars);
  m_tree->setItemDelegateForColumn(FunctionModel::Self, bars);
  stack(this, {headerBar({m_filter, measures}), m_tree, m_footnote});
  setFocusProxy(m_tree);

  connect(m_filter, &QLineEdit::textChanged, m_model,
          &FunctionModel::setFilter);
  connect(m_filter, &QLineEdit::returnPressed, this, [this] {
    m_tree->setCurrentIndex(m_model->index(0, 0, m_model->index(0, 0)));
    m_tree->setFocus();
  });
  connect(measures, &QComboBox::currentIndexChanged, this,
          [this](int at) { m_selection.setMeasure(*measure::choices[at]); });
  connect(&selection, &Selection::costsChanged, this, [this] {
    m_model->setCosts(m_selection.run(), m_selection.column(),
                      m_selection.measure());
  });
  connect(m_model, &FunctionModel::modelReset, this,
          &FunctionPanel::afterReset);
  connect(&selection, &Selection::focusChanged, this,
          &FunctionPanel::showSelection);
  auto choose = [this](const QModelIndex &index) {
    auto [function, subprogram] = m_model->item(index);
    if (function && !m_isFollowing)
      m_selection.selectFunction(function, subprogram);
  };
  connect(m_tree->selectionModel(), &QItemSelectionModel::currentChanged, this,
          choose);
  connect(m_tree, &QTreeView::clicked, this, choose);
}

void FunctionPanel::focusFilter() {
  m_filter->setFocus();
  m_filter->selectAll();
}

void FunctionPanel::afterReset() {
  int shown = m_model->functionsShown();
  bool isFiltered = !m_filter->text().isEmpty();
  if (isFiltered && shown <= mostFunctionsOpened)
    m_tree->expandAll();
  else
    m_tree->expandToDepth(0);
  showSelection();

  const RunPointer &run = m_selection.run();
  size_t all = run ? run->report.Functions.size() : 0;
  m_footnote->setVisible(run != nullptr);
  m_footnote->setText(
      (isFiltered ? grouped(shown) + " of " : "") + grouped(all) +
      (all == 1 ? " function" : " functions") +
      (all ? ", per call, for " + targetTitle(m_selection.target()) : ""));
}

void FunctionPanel::showSelection() {
  QScopedValueRollback following(m_isFollowing, true);
  QModelIndex index =
      m_model->find({m_selection.function(), m_selection.subprogram()});
  if (index == m_tree->currentIndex().siblingAtColumn(0))
    return;
  m_tree->setCurrentIndex(index);
  if (m_selection.subprogram() == 0)
    m_tree->expand(index);
  m_tree->scrollTo(index);
}

} // namespace matlens::gui
