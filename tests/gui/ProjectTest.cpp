// The real window on a project of several files, at 1280x720.
// moc misreads raw strings and digit separators, so this file has none.

#include "analyzer/report/Json.h"
#include "gui/model/FunctionModel.h"
#include "tests/gui/Driver.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace matlens;
using namespace matlens::gui;

namespace {

void execute(const QString &line) {
  QCOMPARE(QProcess::execute("sh", {"-ec", line}), 0);
}

void edit(const QString &name, const QByteArray &old, const QByteArray &fresh) {
  QVERIFY(contents(name).contains(old));
  save(name, contents(name).replace(old, fresh));
}

} // namespace

class ProjectTest : public Driver {
  Q_OBJECT

  /// The benchmark's project, with the files whose paths match.
  static void writeProject(const QString &pattern) {
    QString script = SOURCE_DIR "/benchmarks/project.py";
    QCOMPARE(QProcess::execute("python3", {script, ".", CLANG, ".", pattern}),
             0);
  }
  QString figure(const QString &function, FunctionModel::Column column) {
    return listed(function, column).data().toString();
  }
  QString firstRow() {
    return child<QTreeView>("functions")
        ->model()
        ->index(0, 0)
        .data()
        .toString();
  }
  void sortBy(QHeaderView *header, int column) {
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                      {header->sectionViewportPosition(column) +
                           header->sectionSize(column) / 2,
                       8});
  }
  QString footnote() { return child<QLabel>("footnote")->text(); }

private slots:
  void init() {
    enterNewFolder();
    writeProject("net/");
    start();
  }
  void cleanup() { leaveFolder(); }

  void opensARootAFileAndAHeader() {
    edit("net/say.c", "printf(", "oops; printf(");
    open(".");
    QCOMPARE(m_window->size(), QSize(1280, 720));
    QVERIFY(listed("dense").isValid());
    QVERIFY2(banner().contains("1 of 8 files failed"), qPrintable(banner()));
    QVERIFY(banner().contains("undeclared identifier 'oops'"));
    QVERIFY(footnote().contains("1 file failed"));

    // Only the build knows this macro, and where the callees are.
    edit("net/forward.c", "void forward",
         "#ifndef NDEBUG\n#error\n#endif\nvoid forward");
    open("net/forward.c");
    QCOMPARE(banner(), "");
    QCOMPARE(listed("forward").model()->index(0, 0, listed("forward")).data(),
             "dense");

    open(save("net/twice.h", "static inline void twice(float *x) { for (int i "
                             "= 0; i < 8; ++i) x[i] *= 2; }\n"));
    QCOMPARE(shownFunction(), "twice");
  }

  void showsFilesAsTheyFinishAndKeepsThem() {
    // Clang waits on the pipe for as long as this end stays open.
    QCOMPARE(mkfifo("net/never.h", 0600), 0);
    int pipe = ::open("net/never.h", O_RDWR);
    edit("net/main.c", "static float", "#include \"never.h\"\nstatic float");
    m_window->open({"."});
    QTRY_VERIFY_WITH_TIMEOUT(footnote().startsWith("7 of 8 files") &&
                                 listed("dense").isValid(),
                             patience);
    press({"Esc"});
    ::close(pipe);
    QVERIFY2(banner().contains("Cancelled after 7 of 8"), qPrintable(banner()));
    QVERIFY(listed("dense").isValid());

    edit("net/main.c", "#include \"never.h\"\n", "");
    press({"F5"});
    QCOMPARE(banner(), "");
    QVERIFY(listed("main").isValid());
  }

  void aSizeBelongsToItsFunction() {
    open(".");
    QString other = figure("fill", FunctionModel::Work);
    choose("relu");
    type("value count", "1000");
    QCOMPARE(cell(bytesStoredRow, "as-built"), "4,000");
    QCOMPARE(figure("fill", FunctionModel::Work), other);
    choose("fill");
    QCOMPARE(child<QLineEdit>("value count")->text(), "");
    QCOMPARE(cell(bytesStoredRow, "as-built"), "~256");
    QVERIFY(!figure("relu", FunctionModel::Work).startsWith('~'));
  }

  void findsTheCost() {
    open(".");
    QCOMPARE(firstRow(), "main");
    QVERIFY(figure("dense", FunctionModel::Work).startsWith('~'));
    QCOMPARE(figure("dense", FunctionModel::Known), "100%");
    // Its callee in another file gains.
    QVERIFY(figure("forward", FunctionModel::Gain).endsWith("×"));

    execute(CLANG
            " -O2 -fprofile-instr-generate net/*.c -lm -o app; ./app; " PROFDATA
            " merge default.profraw -o app.profdata");
    answer("Open profile", "app.profdata");
    QVERIFY2(footnote().contains("in all calls"), qPrintable(banner()));
    choose("relu");
    QCOMPARE(selection().function()->Calls, 20U);
    // 16 rows of 96 floats.
    QCOMPARE(cell(bytesStoredRow, "as-built"), "6,144");
    sortBy(child<QTreeView>("functions")->header(), FunctionModel::Name);
    QCOMPARE(firstRow(), "dense");
  }

  void letsOneDecide() {
    open(".");
    choose("dense");
    QCOMPARE(cell(headingRow, "as-built"), "As built");
    QVERIFY(cell("Against the build", "auto").endsWith("× faster"));
    auto *table = child<QTableView>("comparison");
    QVERIFY(table->viewport()->rect().contains(table->visualRect(
        comparison().index(rowOf("Measured"), columnOf("auto")))));
    clickCell("Measured", "as-built");
    for (const char *column : {"as-built", "auto"})
      QVERIFY2(cell("Measured", column).endsWith("s)"),
               qPrintable(cell("Measured", column)));

    click("show spirv");
    for (int row = 1; row < rowOf("Why"); ++row)
      QVERIFY(!comparison().cell(row, 0).text.isEmpty());

    selection().setTarget("as-built");
    press({"Ctrl+5"});
    auto *listing = child<CodeView>("left output");
    // The innermost loop of 64 x 64 x 64 rounds, unrolled or not.
    QVERIFY(std::ranges::any_of(listing->notes(), [](const auto &note) {
      return QStringList({"262k", "131k", "65.5k"}).contains(note.second.cost);
    }));
    type("search", "ret");
    QCOMPARE(listing->textCursor().selectedText(), "ret");
    answer("save listing", "dense.s");
    QCOMPARE(contents("dense.s"), listing->toPlainText().toUtf8() + '\n');

    press({"Ctrl+P"});
    edit("net/dense.c", "= sum;", "= sum / batch;");
    click("difference");
    QTRY_VERIFY_WITH_TIMEOUT(
        child<CodeView>("right output")
            ->toPlainText()
            .contains(QRegularExpression("\\n\\+ +v?f?div")),
        patience);
  }

  void keepsTheWork() {
    open(".");
    choose("fill");
    type("value count", "1000");
    press({"Ctrl+P"});
    m_window->close();
    edit("net/fill.c", "i < count", "i < 2 * count");
    edit("net/relu.c", "i < count", "i < count + 4");

    start();
    open(".");
    QCOMPARE(shownFunction(), "fill");
    QCOMPARE(child<QLineEdit>("value count")->text(), "1000");
    QCOMPARE(cell(bytesStoredRow, "as-built"), "8,000");
    QCOMPARE(detail(bytesStoredRow, "as-built"), "×2.0");
    QVERIFY(!detail(cyclesRow, "as-built").isEmpty());
    press({"Ctrl+7"});
    QAbstractItemModel *changes = child<QTableView>("changes")->model();
    // It fills 81,920 elements.
    QCOMPARE(changes->index(0, 1).data(), "main");

    answer("Report as JSON", "out.json");
    auto saved = report::fromJson(contents("out.json").toStdString());
    QCOMPARE(std::get<report::Report>(saved).Changes->Old, "the pinned run");
    answer("Report as HTML", "out.html");
    QVERIFY(contents("out.html").contains("against the pinned run"));
  }

  void offersTheSettingsOfABaseline() {
    execute(QApplication::applicationDirPath() +
            "/matlens check -p build --baseline b.json --update --set count=8");
    open(".");
    answer("Open baseline", "b.json");
    QVERIFY2(banner().contains("other settings"), qPrintable(banner()));
    QVERIFY(!session().changes());
    click("offer");
    QCOMPARE(banner(), "");
    QVERIFY(session().changes());
    QVERIFY(session().changes()->Changes.empty());
  }
};

QTEST_MAIN(ProjectTest)
#include "ProjectTest.moc"
