// The app's comparison against the table that the command line prints.
// moc misreads raw strings and digit separators, so this file has none.

#include "gui/model/ComparisonModel.h"

#include <QDir>
#include <QRegularExpression>
#include <QTest>

using namespace matlens;
using namespace matlens::gui;

namespace {

using Rows = QList<QStringList>;

/// The table of each function, from the text. Two spaces set its cells apart.
QList<Rows> tablesIn(const QString &output) {
  static const QRegularExpression gap(" {2,}");
  QList<Rows> tables;
  for (const QString &section : output.split("\n\n").mid(1)) {
    Rows &rows = tables.emplace_back();
    for (const QString &line : section.split('\n').mid(1))
      if (QStringList cells = line.trimmed().split(gap); cells.size() > 1)
        rows << cells;
  }
  return tables;
}

void compareColumn(const ComparisonModel &model, const Rows &printed,
                   int column) {
  ComparisonModel::Cell heading = model.cell(0, column);
  QString name = printed[0][column];
  QCOMPARE(heading.detail.startsWith("only as"), name.endsWith('*'));
  QCOMPARE(heading.text, targetTitle(name.remove('*')));
  QCOMPARE(printed[1][0], "costed on");
  QVERIFY2(heading.detail.endsWith(printed[1][column + 1]),
           qPrintable(heading.detail));
  if (heading.detail == "declined")
    return;
  for (int row = 2; row < printed.size(); ++row) {
    QCOMPARE(model.headerData(row - 1, Qt::Vertical, Qt::DisplayRole)
                 .toString()
                 .toLower(),
             printed[row][0]);
    QCOMPARE(model.index(row - 1, column).data().toString(),
             printed[row][column + 1]);
  }
}

} // namespace

class AgreementTest : public QObject {
  Q_OBJECT

private slots:
  void showsWhatTheCommandLinePrints_data() {
    QTest::addColumn<QString>("path");
    QTest::addColumn<bool>("estimate");
    QDir examples(QCoreApplication::applicationDirPath() +
                  "/../share/matlens/examples");
    for (const QString &name : examples.entryList({"*.c", "*.cpp", "*.ll"}))
      QTest::newRow(qPrintable(name)) << examples.filePath(name) << false;
    QTest::newRow("estimates") << examples.filePath("transform4.c") << true;
    QTest::newRow("in part") << QFINDTESTDATA("in_part.c") << false;
  }

  void showsWhatTheCommandLinePrints() {
    QFETCH(QString, path);
    QFETCH(bool, estimate);
    Session session;
    ComparisonModel model(session);
    session.setWhatIf({.estimate = estimate});
    session.open({path});
    QProcess program;
    program.start(QCoreApplication::applicationDirPath() + "/matlens",
                  session.request().compare());
    QVERIFY(program.waitForFinished(-1));
    QVERIFY(QTest::qWaitFor([&] { return !session.isBusy(); }, 120000));
    QVERIFY2(session.selection().run(), qPrintable(session.message().details));

    QList<Rows> tables = tablesIn(program.readAllStandardOutput());
    const auto &functions = session.selection().run()->report.Functions;
    QVERIFY(!functions.empty());
    QCOMPARE(size_t(tables.size()), functions.size());
    for (qsizetype number = 0; number < tables.size(); ++number) {
      session.selection().selectFunction(&functions[number]);
      QCOMPARE(model.columnCount(), tables[number][0].size());
      for (int column = 0; column < model.columnCount(); ++column)
        compareColumn(model, tables[number], column);
    }
  }
};

QTEST_MAIN(AgreementTest)
#include "AgreementTest.moc"
