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

/// The first table of the text. Two spaces set its cells apart.
Rows tableIn(const QString &output) {
  static const QRegularExpression gap(" {2,}");
  Rows rows;
  for (const QString &line : output.split("\n\n").value(1).split('\n').mid(1))
    if (QStringList cells = line.trimmed().split(gap); cells.size() > 1)
      rows << cells;
  return rows;
}

void compareColumn(const ComparisonModel &model, const Rows &printed,
                   int column) {
  ComparisonModel::Cell heading = model.cell(0, column);
  // The app has the columns of one target side by side.
  int source = 0;
  QString name;
  for (; source < printed[0].size(); ++source) {
    name = printed[0][source];
    if (heading.text == targetTitle(name.section(' ', 0, 0).remove('*')) &&
        heading.detail.endsWith(printed[1][source + 1]))
      break;
  }
  QCOMPARE(printed[1][0], "costed on");
  QVERIFY2(source < printed[0].size(),
           qPrintable(heading.text + ' ' + heading.detail));
  QCOMPARE(heading.detail.startsWith("only as"), name.contains('*'));
  if (heading.detail == "declined")
    return;
  for (const QStringList &line : printed.mid(2)) {
    auto row = std::ranges::find_if(model.rows(), [&](const auto &own) {
      return own.title.toLower() == line[0];
    });
    QVERIFY2(row != model.rows().end(), qPrintable(line[0]));
    ComparisonModel::Cell cell = model.cell(row - model.rows().begin(), column);
    // Where the text has a dash, the app gives the reason.
    if (line[source + 1] == "-")
      QCOMPARE(cell.tone, ComparisonModel::Cell::Quiet);
    else
      QCOMPARE(cell.text, line[source + 1]);
  }
}

} // namespace

class AgreementTest : public QObject {
  Q_OBJECT

private slots:
  void showsWhatTheCommandLinePrints_data() {
    QTest::addColumn<QString>("path");
    QDir examples(QCoreApplication::applicationDirPath() +
                  "/../share/matlens/examples");
    for (const QString &name : examples.entryList({"*.c", "*.cpp", "*.ll"}))
      QTest::newRow(qPrintable(name)) << examples.filePath(name);
    QTest::newRow("in part") << QFINDTESTDATA("in_part.c");
  }

  void showsWhatTheCommandLinePrints() {
    QFETCH(QString, path);
    Session session;
    ComparisonModel model(session);
    session.setTargets({"auto", "tiles", "amx", "spirv"});
    session.open({path});
    QVERIFY(QTest::qWaitFor([&] { return !session.isBusy(); }, 120000));
    QVERIFY2(session.selection().function(),
             qPrintable(session.message().details));

    QProcess program;
    program.start(QCoreApplication::applicationDirPath() + "/matlens",
                  session.request().compare(
                      session.subject(), {"--root", session.request().root()}));
    QVERIFY(program.waitForFinished(-1));
    Rows table = tableIn(program.readAllStandardOutput());
    QCOMPARE(model.columnCount(), table.value(0).size());
    for (int column = 0; column < model.columnCount(); ++column)
      compareColumn(model, table, column);
  }
};

QTEST_MAIN(AgreementTest)
#include "AgreementTest.moc"
