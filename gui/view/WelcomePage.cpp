#include "gui/view/WelcomePage.h"

#include "gui/model/Wording.h"
#include "gui/view/Theme.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QDir>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QTreeWidget>

namespace matlens::gui {
namespace {

constexpr int pathRole = Qt::UserRole;

/// The comment that a file opens with.
QString describe(const QString &path) {
  QFile file(path);
  QStringList lines;
  if (file.open(QIODevice::ReadOnly))
    for (QString line = file.readLine();
         line.startsWith("// ") || line.startsWith("; ");
         line = file.readLine())
      lines << line.section(' ', 1).trimmed();
  return lines.join(' ');
}

void addRow(QTreeWidget *list, const QString &path, const QString &detail) {
  auto *row = new QTreeWidgetItem(list, {QFileInfo(path).fileName(), detail});
  row->setData(0, pathRole, path);
  row->setFont(0, scaledFont(1, true));
  row->setToolTip(1, plainToolTip(detail));
}

QFileInfoList examples() {
  QDir folder(QApplication::applicationDirPath() +
              "/../share/matlens/examples");
  QFileInfoList files =
      folder.entryInfoList({"*.c", "*.cpp", "*.ll"}, QDir::Files);
  const QStringList bestFirst{"narrow_gemm.c", "quant_layer.c", "kalman6.c",
                              "lqr_wrapper.cpp"};
  std::ranges::sort(files, {}, [&](const QFileInfo &file) {
    return std::pair(size_t(bestFirst.indexOf(file.fileName())),
                     file.fileName());
  });
  return files;
}

} // namespace

WelcomePage::WelcomePage(const QList<QAction *> &actions)
    : m_recent(makeList("recent", "Recent")) {
  setProperty("role", "sheet");
  auto *logo = new QLabel;
  logo->setPixmap(QIcon(":/matlens.svg").pixmap(64));
  QLabel *name = plainLabel("matlens");
  name->setFont(scaledFont(2.2, true));
  auto *words = new QVBoxLayout;
  words->setSpacing(2);
  words->addWidget(name);
  words->addWidget(plainLabel("See what matrix code costs as fused tiles, on "
                              "AMX and in SPIR-V, and why.",
                              "quiet"));
  auto *heading = new QHBoxLayout;
  heading->setSpacing(14);
  heading->addWidget(logo);
  heading->addLayout(words, 1);

  auto *buttons = new QHBoxLayout;
  for (QAction *action : actions) {
    auto *button = new QPushButton(action->iconText() + "…");
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    buttons->addWidget(button);
  }
  buttons->addWidget(plainLabel("or drop C, C++, IR, a build directory, "
                                "remarks or a report here.",
                                "quiet"),
                     1);

  QTreeWidget *exampleList = makeList("examples", "Examples");
  for (const QFileInfo &file : examples())
    addRow(exampleList, file.canonicalFilePath(), describe(file.filePath()));

  auto *page = new QWidget;
  page->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 140);
  auto *column = new QVBoxLayout(page);
  column->setSpacing(14);
  column->addLayout(heading);
  column->addLayout(buttons);
  column->addWidget(m_recent);
  column->addWidget(exampleList, 1);
  auto *centred = new QHBoxLayout(this);
  centred->setContentsMargins(16, 24, 16, 8);
  centred->addStretch();
  centred->addWidget(page, 100);
  centred->addStretch();
}

QTreeWidget *WelcomePage::makeList(const QString &name, const QString &title) {
  auto *list = new QTreeWidget;
  list->setObjectName(name);
  list->setAccessibleName(title);
  list->setHeaderLabels({title, ""});
  list->setRootIsDecorated(false);
  list->setIndentation(0);
  list->setAllColumnsShowFocus(true);
  list->header()->resizeSection(0, fontMetrics().horizontalAdvance('0') * 25);
  list->viewport()->setCursor(Qt::PointingHandCursor);
  for (auto signal : {&QTreeWidget::itemClicked, &QTreeWidget::itemActivated})
    connect(list, signal, this, [this](QTreeWidgetItem *row) {
      static const QRegularExpression flags(R"(Build with (-.*)\.$)");
      QString path = row->data(0, pathRole).toString();
      emit chosen(path, flags.match(row->text(1)).captured(1));
    });
  return list;
}

void WelcomePage::setRecent(const QStringList &paths) {
  constexpr int mostRows = 5;
  m_recent->clear();
  for (const QString &path : paths.mid(0, mostRows))
    addRow(m_recent, path, QFileInfo(path).path());
  m_recent->setVisible(!paths.isEmpty());
  m_recent->setFixedHeight((m_recent->topLevelItemCount() + 1) *
                           (fontMetrics().height() + 8));
}

} // namespace matlens::gui
