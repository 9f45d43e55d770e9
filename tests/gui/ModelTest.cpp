// The models, on reports that are written out here.
// moc misreads raw strings and digit separators, so this file has none.

#include "analyzer/report/Json.h"
#include "gui/model/ComparisonModel.h"
#include "gui/model/FunctionModel.h"
#include "gui/model/GraphLayout.h"
#include "gui/model/Listing.h"
#include "gui/model/NoteModel.h"

#include <QAbstractItemModelTester>
#include <QRandomGenerator>
#include <QTemporaryDir>
#include <QTest>

using namespace matlens;
using namespace matlens::gui;

namespace {

/// c = a * b on \p line, with all of \p compute in the product.
report::Lowering product(const char *target, uint64_t compute, unsigned line) {
  report::Lowering lowering{.Target = target};
  lowering.Total = {.Compute = compute, .BytesLoaded = 10 * compute};
  lowering.Subprograms = {{.Self = lowering.Total}};
  for (const char *op : {"load", "load", "multiply", "store"}) {
    unsigned id = lowering.Nodes.size();
    report::Location place{"a.c", line, id + 1};
    lowering.Nodes.push_back(
        {.Id = id, .Op = op, .Where = place, .Site = place});
  }
  lowering.Nodes[2].Operands = {0, 1};
  lowering.Nodes[2].Cost = lowering.Total;
  lowering.Nodes[3].Operands = {2};
  lowering.Expressions = {{.Root = 3, .Text = "\"nodes\": [\n", .Parts = {{}}}};
  return lowering;
}

report::Lowering declined(const char *target, const char *reason) {
  return {.Target = target,
          .Is = report::Status::Declined,
          .Decisions = {{.Kind = DecisionKind::Unit, .Cause = reason}}};
}

report::Report sample() {
  report::Lowering inlining = product("tiles", 900, 21);
  inlining.AllWork = {.Total = {.Compute = 900},
                      .Subprograms = {{.Name = "solve"},
                                      {.Name = "outer", .Parent = 0},
                                      {.Name = "inner", .Parent = 1}}};
  report::Lowering onlyNarrowed = declined("spirv", "takes no float");
  onlyNarrowed.IfNarrowed = {product("spirv", 5, 21)};
  onlyNarrowed.IfNarrowed[0].Narrow = "bf16";
  report::Lowering onUnit = product("amx", 50, 11);
  onUnit.MatrixOps = 2;
  onUnit.UnitMacs = 400;
  onUnit.UsefulUnitMacs = 100;
  onUnit.Scalar = {.Compute = 600};
  return {.Functions = {
              {"small",
               "small",
               "a.c",
               10,
               {},
               {product("tiles", 200, 11), onUnit, product("spirv", 80, 11)}},
              {"solve",
               "solve",
               "a.c",
               20,
               {},
               {inlining, declined("amx", "`x` is double"), onlyNarrowed}},
              {"Blur", "Blur", "b.c", 1, {}, {product("tiles", 400, 2)}}}};
}

RunPointer runOf(const report::Report &report) {
  Loaded loaded = parseRun(QByteArray::fromStdString(report::toJson(report)));
  if (!loaded.run)
    qFatal("%s", qPrintable(loaded.problem));
  return loaded.run;
}

/// "solve(outer) small".
QString outline(const QAbstractItemModel &model, const QModelIndex &top = {}) {
  QStringList rows;
  for (int row = 0; row < model.rowCount(top); ++row) {
    QModelIndex index = model.index(row, 0, top);
    QString inner = outline(model, index);
    rows << index.data().toString() +
                (inner.isEmpty() ? "" : '(' + inner + ')');
  }
  return rows.join(' ');
}

int rowOf(const ComparisonModel &model, const QString &title) {
  auto found =
      std::ranges::find(model.rows(), title, &ComparisonModel::Row::title);
  if (found == model.rows().end())
    qFatal("there is no row %s", qPrintable(title));
  return found - model.rows().begin();
}

} // namespace

class ModelTest : public QObject {
  Q_OBJECT

private slots:
  void functionsSortAndFilter() {
    FunctionModel model;
    QAbstractItemModelTester tester(&model);
    report::Report report = sample();
    report.Functions.push_back(
        {"idle", "idle", "b.c", 9, {}, {product("tiles", 0, 9)}});
    model.setCosts(runOf(report), measure::operations);
    QCOMPARE(outline(model), "solve(outer(inner)) Blur small");
    model.sort(FunctionModel::Name, Qt::AscendingOrder);
    QCOMPARE(outline(model), "Blur small solve(outer(inner))");
    model.showQuietOnes(true);
    QCOMPARE(outline(model), "Blur idle small solve(outer(inner))");
    model.setFilter(" SOL ");
    QCOMPARE(outline(model), "solve(outer(inner))");
    model.setFilter("b.c");
    QCOMPARE(outline(model), "Blur idle");
    model.setFilter("absent");
    QCOMPARE(model.rowCount(), 0);
    model.setCosts(nullptr, measure::operations);
  }

  void aProfileRanksByAllCalls() {
    report::Report report = sample();
    report.Functions[0].Calls = 10;
    report.Functions[1].Calls = 1;
    report.Functions[2].Calls = 0;
    FunctionModel model;
    model.setCosts(runOf(report), measure::operations);
    QCOMPARE(outline(model), "small solve(outer(inner))");
    QCOMPARE(model.index(0, FunctionModel::Work).data(), "2k");
    QCOMPARE(model.index(1, FunctionModel::Work).data(FunctionModel::shareRole),
             0.45);
  }

  void comparisonRanksAndExplains() {
    Session session;
    ComparisonModel model(session);
    QAbstractItemModelTester tester(&model);
    RunPointer run = runOf(sample());
    session.selection().setRun(run, {"tiles", "amx", "spirv"});

    // What only --narrow would give is shown, but does not win.
    QCOMPARE(session.selection().function()->Name, "solve");
    QCOMPARE(model.summary(),
             "Only Fused tiles takes the function as it stands.");
    QCOMPARE(model.cell(1, 1).text, "“x” is double.");
    QCOMPARE(model.cell(0, 2).detail.left(12), "only as bf16");
    QCOMPARE(model.cell(rowOf(model, "Compute"), 2).text, "5");
    QCOMPARE(model.cell(rowOf(model, "Compute"), 2).tone,
             ComparisonModel::Cell::Quiet);

    session.selection().selectFunction(&run->report.Functions[0]);
    QCOMPARE(model.summary(), "Fewest bytes: AMX (500; next 800).");
    // Its operations are of another width.
    QCOMPARE(model.cell(rowOf(model, "Compute"), 1).tone,
             ComparisonModel::Cell::Plain);
    QCOMPARE(*model.cell(rowOf(model, "Compute"), 1).bar, 0.25);
    QCOMPARE(model.cell(rowOf(model, "Unit use"), 1).text, "25.0%");
    session.selection().setRun(nullptr, {"tiles"});
    QCOMPARE(model.columnCount(), 0);
  }

  void notesListDecisionsAndChanges() {
    RunPointer run = runOf(sample());
    NoteModel decisions({"Decision", "Line", "Reason"}, nullptr);
    QAbstractItemModelTester decisionTester(&decisions);
    decisions.setNotes(decisionNotes(&run->report.Functions[1], "spirv"));
    QCOMPARE(decisions.index(0, 2).data(), "takes no float");

    report::Report older = sample();
    older.Functions[2].Lowerings[0].Total.Compute = 300;
    NoteModel changes(
        {"Change", "Function", "Target", "Operations", "Cycles", "Cause"},
        nullptr);
    QAbstractItemModelTester changeTester(&changes);
    changes.setNotes(changeNotes(
        changesFrom({.run = runOf(older)}, *run, /*cpuIsAnother=*/false),
        *run));
    QCOMPARE(changes.notes()[0].function, &run->report.Functions[2]);
    QCOMPARE(changes.index(0, 3).data(), "300 → 400  +33%");
  }

  void selectionSurvivesAnEditAbove() {
    Selection selection;
    selection.setRun(runOf(sample()), {"tiles", "amx"});
    selection.selectLine("a.c", 11);
    QCOMPARE(selection.function()->Name, "small");
    selection.selectNode(2);
    selection.setTarget("amx");
    QCOMPARE(selection.node()->Op, "multiply");

    report::Report edited = sample();
    edited.Functions[0].Line = 13;
    edited.Functions[0].Lowerings[1] = product("amx", 50, 14);
    std::ranges::reverse(edited.Functions);
    selection.setRun(runOf(edited), {"tiles", "amx"});
    QCOMPARE(selection.function()->Name, "small");
    QCOMPARE(selection.target(), "amx");
    QCOMPARE(selection.place().Line, 14U);
  }

  void twoMachinesGetAColumnEach() {
    report::Report both = sample();
    std::vector<report::Lowering> &lowerings = both.Functions[1].Lowerings;
    lowerings[0].Cpu = "znver4";
    lowerings.push_back(product("tiles", 7, 21));
    lowerings.back().Cpu = "haswell";
    Session session;
    ComparisonModel model(session);
    session.selection().setRun(runOf(both), {"tiles"});
    QCOMPARE(model.columnCount(), 2);
    QCOMPARE(model.cell(rowOf(model, "Compute"), 0).text, "900");
    QCOMPARE(model.cell(rowOf(model, "Compute"), 1).text, "7");
    session.selection().setTarget(model.columns()[1].key);
    QCOMPARE(session.selection().lowering()->Cpu, "haswell");
  }

  void danglingIndicesAreRefused() {
    report::Report broken = sample();
    broken.Functions[0].Lowerings[0].Nodes[1].Region = 7;
    QCOMPARE(
        parseRun(QByteArray::fromStdString(report::toJson(broken))).problem,
        "the report is damaged in function small");
  }

  void graphsKeepNodesApartAndInTheirRegions() {
    for (unsigned seed = 0; seed < 50; ++seed) {
      QRandomGenerator random(seed);
      report::Lowering lowering;
      std::vector<QSizeF> sizes;
      for (unsigned id = 0; id < 30; ++id) {
        report::Node node{.Id = id};
        for (int left = id ? random.bounded(3) : 0; left > 0; --left)
          node.Operands.push_back(random.bounded(id));
        if (id / 5 % 2)
          node.Region = id / 10;
        lowering.Nodes.push_back(node);
        sizes.emplace_back(40 + random.bounded(80), 30);
      }
      GraphLayout layout =
          layOut(lowering, sizes, std::vector(3, QSizeF(90, 12)));
      QCOMPARE(layout.outlines.size(), 3);
      for (const report::Node &node : lowering.Nodes) {
        const QRectF &box = layout.nodes[node.Id];
        for (unsigned other = 0; other < node.Id; ++other)
          QVERIFY(!box.intersects(layout.nodes[other]));
        for (unsigned operand : node.Operands)
          QVERIFY(layout.nodes[operand].right() < box.left());
        for (const auto &[region, outline] : layout.outlines)
          QVERIFY(node.Region == region ? outline.contains(box)
                                        : !outline.intersects(box));
      }
    }
  }

  void theShellReadsOurQuoting() {
    QStringList words{"a b", "it's", "", "$HOME", "-DX=\"1\"", "*", "\\", "é"};
    QProcess shell;
    shell.start("sh", {"-c", "printf '%s|' " + joinForShell(words)});
    QVERIFY(shell.waitForFinished());
    QCOMPARE(QString(shell.readAll()), words.join('|') + '|');
    QCOMPARE(splitAsShell(joinForShell(words)), words);
    QCOMPARE(splitAsShell(" -I\"a b\"  c\\ d \"\\\"\" "),
             QStringList({"-Ia b", "c d", "\""}));
  }

  void figuresReadWell() {
    QCOMPARE(compact(999499), "999k");
    QCOMPARE(compact(999500), "1M");
    QCOMPARE(inBytes(1536), "1.5 KiB");
    QCOMPARE(relativeChange(1000, 1001), "+<1%");
    QCOMPARE(relativeChange(1000, 1), "−99%");
    QCOMPARE(relativeChange(2, 7), "×3.5");
    QCOMPARE(prose("`a` in 8x16x4 on x86, m4x4, 0x30"),
             "“a” in 8×16×4 on x86, m4x4, 0x30");
  }

  void listingsDifferByLines() {
    auto listing = [](const QString &lines) {
      return Listing{lines,
                     std::vector<Listing::Origin>(lines.count('\n') + 1)};
    };
    QCOMPARE(differenceOf(listing("a\nb\nc\nd"), listing("a\nx\ny\nc")).text,
             "  a\n- b\n+ x\n+ y\n  c\n- d");
  }

  void listingsKnowTheirOrigins() {
    Listing ir = listIr("define void @other() {\n"
                        "}\n"
                        "define void @f() !dbg !1 {\n"
                        "    #dbg_value(ptr %a, !2, !DIExpression(), !3)\n"
                        "  %p = fmul <4 x float> %a, %b, !dbg !3, !matlens !5\n"
                        "}\n"
                        "!3 = !DILocation(line: 40, scope: !1, inlinedAt: !4)\n"
                        "!4 = !DILocation(line: 7, scope: !1)\n"
                        "!5 = !{i32 2}",
                        "f");
    QCOMPARE(ir.text, "define void @f() {\n  %p = fmul <4 x float> %a, %b\n}");
    QCOMPARE(ir.origins[1].line, 7U);
    QCOMPARE(*ir.origins[1].node, 2U);
    QCOMPARE(firstMultiply(ir), 1U);

    Listing assembly = listAssembly("f:\n"
                                    "\t.loc\t0 16 25 # a.c:16:25\n"
                                    "\tmulps\t%xmm0, %xmm1\n"
                                    "\t.loc\t1 3 1 # a.h:3:1 @[ a.c:9:2 ]\n"
                                    "\tretq\n"
                                    ".Lfunc_end0:\n",
                                    "f");
    QCOMPARE(assembly.text, "f:\n  mulps       %xmm0, %xmm1\n  retq");
    QCOMPARE(assembly.origins[1].line, 16U);
    QCOMPARE(assembly.origins[2].line, 9U);
  }
};

QTEST_MAIN(ModelTest)
#include "ModelTest.moc"
