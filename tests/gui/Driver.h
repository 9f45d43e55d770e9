// Uses the real window through its widgets, in a folder of its own.

#pragma once

#include "gui/model/ComparisonModel.h"
#include "gui/view/CodeView.h"
#include "gui/view/MainWindow.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QSaveFile>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBlock>
#include <QtWidgets>

namespace matlens::gui {

inline constexpr int patience = 120000;
inline const QString headingRow,
    loadsRow = "Whole loads", bytesStoredRow = "Whole bytes stored",
    unitRow = "Unit use", cyclesRow = "Cycles (model)", verdictRow = "Verdict";

inline QByteArray contents(const QString &path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// As editors save: by renaming a new file over the old.
inline QString save(const QString &name, const QByteArray &bytes) {
  QSaveFile file(name);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) < 0 ||
      !file.commit())
    qFatal("cannot write %s", qPrintable(name));
  return QFileInfo(name).absoluteFilePath();
}

class Driver : public QObject {
protected:
  void enterNewFolder() {
    m_folder =
        std::make_unique<QTemporaryDir>(QDir::tempPath() + "/a b-XXXXXX");
    QDir::setCurrent(m_folder->path());
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope,
                       m_folder->path());
    QApplication::setOrganizationName("matlens");
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    qputenv("MATLENS_CACHE", m_folder->filePath(".cache").toUtf8());
  }
  void leaveFolder() {
    m_window.reset();
    QDir::setCurrent(QDir::rootPath());
  }

  template <typename T> T *child(const QString &name) {
    T *found = m_window->findChild<T *>(name);
    if (!found)
      qFatal("the window has no %s", qPrintable(name));
    return found;
  }
  Session &session() { return m_window->session(); }
  Selection &selection() { return session().selection(); }

  void start() {
    m_window = std::make_unique<MainWindow>();
    for (auto *view : m_window->findChildren<QAbstractItemView *>())
      if (view->inherits("QTableView") || view->objectName() == "functions")
        new QAbstractItemModelTester(view->model(), view);
    m_window->resize(1280, 720);
    m_window->show();
    QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
  }
  void settle() {
    QVERIFY(QTest::qWaitFor([this] { return !session().isBusy(); }, patience));
    QCoreApplication::processEvents();
  }
  void open(const QString &path) {
    m_window->open({path});
    settle();
  }
  void press(const QKeySequence &keys) {
    QTest::keySequence(m_window.get(), keys);
    settle();
  }
  void click(QAbstractItemView *view, const QModelIndex &index) {
    QVERIFY(index.isValid());
    view->scrollTo(index);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                      view->visualRect(index).center());
    settle();
  }
  void click(const QString &name) {
    QTest::mouseClick(child<QAbstractButton>(name), Qt::LeftButton, {}, {8, 8});
    settle();
  }
  void clickCell(const QString &row, const QString &target) {
    auto *table = child<QTableView>("comparison");
    click(table, table->model()->index(rowOf(row), columnOf(target)));
  }
  void clickLine(const QString &name, int line) {
    auto *code = child<CodeView>(name);
    code->showLines(line, line);
    QTextCursor start(code->document()->findBlockByNumber(line - 1));
    QTest::mouseClick(code->viewport(), Qt::LeftButton, {},
                      code->cursorRect(start).center() + QPoint(20, 0));
  }
  QModelIndex listed(const QString &function, int column = 0) {
    QAbstractItemModel *model = child<QTreeView>("functions")->model();
    return model
        ->match(model->index(0, 0), Qt::DisplayRole, function, 1,
                Qt::MatchExactly)
        .value(0)
        .siblingAtColumn(column);
  }
  void choose(const QString &function) {
    auto *tree = child<QTreeView>("functions");
    click(tree, listed(function));
  }
  void type(const QString &name, const QString &words) {
    auto *field = child<QLineEdit>(name);
    field->selectAll();
    QTest::keyClicks(field, words);
    QTest::keyClick(field, Qt::Key_Return);
    settle();
  }
  /// Triggers \p action, and gives \p path to the file dialog that it opens.
  void answer(const QString &action, const QString &path) {
    QTimer::singleShot(0, this, [path] {
      QWidget *dialog = QApplication::activeModalWidget();
      auto *name = dialog->findChild<QLineEdit *>("fileNameEdit");
      name->setText(QFileInfo(path).absoluteFilePath());
      QTest::keyClick(name, Qt::Key_Return);
    });
    if (auto *button = m_window->findChild<QAbstractButton *>(action))
      button->click();
    else
      child<QAction>(action)->trigger();
    m_window->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
    settle();
  }

  ComparisonModel &comparison() {
    return *static_cast<ComparisonModel *>(
        child<QTableView>("comparison")->model());
  }
  int rowOf(const QString &title) {
    const auto &rows = comparison().rows();
    auto found = std::ranges::find(rows, title, &ComparisonModel::Row::title);
    if (found == rows.end())
      qFatal("there is no row %s", qPrintable(title));
    return found - rows.begin();
  }
  int columnOf(const QString &target) {
    const auto &columns = comparison().columns();
    auto found = std::ranges::find(columns, target, [](const auto &column) {
      return column.key.target();
    });
    if (found == columns.end())
      qFatal("there is no column %s", qPrintable(target));
    return found - columns.begin();
  }
  QString cell(const QString &row, const QString &target) {
    return comparison().cell(rowOf(row), columnOf(target)).text;
  }
  QString detail(const QString &row, const QString &target) {
    return comparison().cell(rowOf(row), columnOf(target)).detail;
  }
  QString shownFunction() { return child<QLabel>("function name")->text(); }
  QString banner() {
    auto *frame = child<QFrame>("banner");
    return frame->isVisible()
               ? frame->findChild<QLabel *>()->text() + '\n' +
                     frame->findChild<QPlainTextEdit *>()->toPlainText()
               : "";
  }

  std::unique_ptr<QTemporaryDir> m_folder;
  std::unique_ptr<MainWindow> m_window;
};

} // namespace matlens::gui
