// The desktop app on a whole project's report: how soon the window is of use,
// and the longest that it keeps the user waiting. It is a program of its own,
// since the app does not link LLVM.

#include "analyzer/report/Json.h"
#include "gui/view/MainWindow.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonDocument>
#include <QLineEdit>
#include <QSettings>
#include <QTemporaryDir>
#include <QtConcurrent>

#include <benchmark/benchmark.h>

using namespace matlens;
using namespace matlens::gui;

namespace {

constexpr int FunctionsPerFile = 20;

double seconds(const std::function<void()> &Work) {
  QElapsedTimer Clock;
  Clock.start();
  Work();
  return Clock.nsecsElapsed() / 1e9;
}

/// Gives the longest time for which the window did not answer.
double runUntil(const std::function<bool()> &IsDone) {
  double Longest = 0;
  QElapsedTimer SinceTick;
  SinceTick.start();
  QEventLoop Loop;
  QTimer Tick;
  Tick.callOnTimeout([&] {
    Longest = std::max(Longest, SinceTick.restart() / 1e3);
    if (IsDone())
      Loop.quit();
  });
  Tick.start(2);
  Loop.exec();
  return Longest;
}

/// Copies of real functions, each under fused tiles, AMX and SPIR-V.
std::string projectReport(int Functions) {
  QString Examples =
      QApplication::applicationDirPath() + "/../share/matlens/examples/";
  Session Source;
  Source.open({Examples + "narrow_gemm.c", Examples + "quant_layer.c"},
              Request{.overviewTargets = {"tiles", "amx", "spirv"},
                      .targets = {"tiles", "amx", "spirv"}});
  runUntil([&] { return !Source.isBusy(); });
  if (!Source.selection().run())
    qFatal("%s", qPrintable(Source.message().details));
  report::Report Project = Source.selection().run()->report;
  std::vector<report::Function> Originals =
      std::exchange(Project.Functions, {});
  for (int Number = 0; Number < Functions; ++Number) {
    report::Function &Copy =
        Project.Functions.emplace_back(Originals[Number % Originals.size()]);
    Copy.Name = Copy.Symbol += '_' + std::to_string(Number);
    Copy.File = "unit" + std::to_string(Number / FunctionsPerFile) + ".c";
  }
  return report::toJson(Project);
}

enum class JsonLayout { AsWritten, OneLine, WideWithCrLf };

std::string laidOut(const std::string &Json, JsonLayout Layout) {
  if (Layout == JsonLayout::AsWritten)
    return Json;
  std::string Out;
  bool InMargin = false;
  for (char C : Json) {
    InMargin = C == '\n' || (InMargin && C == ' ');
    if (!InMargin)
      Out += C;
    else if (Layout == JsonLayout::WideWithCrLf)
      Out += C == ' ' ? "  " : "\r\n";
  }
  return Out;
}

void openAndFilter(benchmark::State &State, const QTemporaryDir *Folder,
                   JsonLayout Layout) {
  QFile File(Folder->filePath("report.json"));
  std::string Json = laidOut(projectReport(State.range()), Layout);
  if (!File.open(QIODevice::WriteOnly) ||
      File.write(Json.data(), Json.size()) < 0 || !File.flush())
    return State.SkipWithError("cannot write the report");
  double Parse = seconds([&] { report::fromJson(Json); });

  auto Record = [&](const char *Name, double Value) {
    State.counters[Name].value += Value;
    State.counters[Name].flags = benchmark::Counter::kAvgIterations;
  };
  while (State.KeepRunning()) {
    MainWindow Window;
    Session &Open = Window.session();
    Window.show();
    QApplication::processEvents();
    double Stall = 0;
    double Usable = seconds([&] {
      Window.open({File.fileName()});
      Stall =
          runUntil([&] { return Open.selection().run() || !Open.isBusy(); });
      Window.repaint();
    });
    if (!Open.selection().run())
      return State.SkipWithError("the report did not open");

    // Type a name letter by letter, then rub it out.
    auto *Filter = Window.findChild<QLineEdit *>("filter");
    QString Name = "gemm_s8_995";
    double Key = 0;
    for (int Step = 1; Step <= 2 * Name.size(); ++Step)
      Key = std::max(Key, seconds([&] {
                       Filter->setText(
                           Name.chopped(std::abs(Name.size() - Step)));
                       QApplication::processEvents();
                     }));

    State.SetIterationTime(Usable);
    Record("vs_plain_parse", Usable / Parse);
    Record("longest_stall_ms", Stall * 1000);
    Record("slowest_key_ms", Key * 1000);
    Record("MiB", double(Json.size()) / (1 << 20));
  }
}

/// Builds it as `make -j` would.
bool compileProject(const QString &Root) {
  QFile Database(Root + "/build/compile_commands.json");
  if (!Database.open(QIODevice::ReadOnly))
    return false;
  QJsonArray Entries = QJsonDocument::fromJson(Database.readAll()).array();
  auto Statuses = QtConcurrent::blockingMapped<QList<int>>(
      Entries.toVariantList(), [&](const QVariant &Entry) {
        QStringList Words = Entry.toMap()["arguments"].toStringList();
        Words.last() = "/dev/null";
        return QProcess::execute(Words[0], Words.mid(1));
      });
  return Statuses.count(0) == Entries.size();
}

struct Overview {
  double FirstRows, AllCounts, AllCycles;
};

/// The seconds from \p Start until the list has these.
Overview timeOverview(Session &Open, const std::function<void()> &Start) {
  Overview Took{};
  QElapsedTimer Clock;
  Clock.start();
  auto Until = [&](const std::function<bool()> &Holds) {
    runUntil(Holds);
    return Clock.nsecsElapsed() / 1e9;
  };
  Start();
  Took.FirstRows =
      Until([&] { return Open.selection().function() || !Open.isBusy(); });
  Took.AllCounts = Until([&] { return !Open.isLoading(); });
  Took.AllCycles = Until([&] { return !Open.isBusy(); });
  return Took;
}

void openProject(benchmark::State &State) {
  QTemporaryDir Folder;
  qputenv("MATLENS_CACHE", Folder.filePath("cache").toUtf8());
  QString Root = Folder.filePath("project");
  if (QProcess::execute("python3", {SOURCE_DIR "/benchmarks/project.py", Root,
                                    CLANG, EIGEN_DIR}))
    return State.SkipWithError("cannot write the project");
  while (State.KeepRunning()) {
    bool Compiles = false;
    double Build = seconds([&] { Compiles = compileProject(Root); });
    if (!Compiles)
      return State.SkipWithError("clang failed");
    MainWindow Window;
    Session &Open = Window.session();
    Window.show();
    Overview Cold = timeOverview(Open, [&] { Open.open({Root}); });
    Overview Unchanged = timeOverview(Open, [&] { Open.open({Root}); });
    QFile Source(Root + "/robot/pose_float.cpp");
    if (!Source.open(QIODevice::Append) || !Source.putChar('\n') ||
        !Source.flush())
      return State.SkipWithError("cannot edit the project");
    Overview Saved = timeOverview(Open, [&] { Open.reload(); });
    double Alone = seconds([&] {
      QProcess::execute(QApplication::applicationDirPath() + "/matlens",
                        {"compare", Source.fileName(), "-p", Root,
                         "--target=as-built,auto", "--no-cache", "-o",
                         "/dev/null"});
    });
    State.SetIterationTime(Cold.AllCounts);
    State.counters["build_s"] = Build;
    State.counters["first_rows_s"] = Cold.FirstRows;
    State.counters["cold_over_build"] = Cold.AllCounts / Build;
    State.counters["with_cycles_over_build"] = Cold.AllCycles / Build;
    State.counters["unchanged_over_build"] = Unchanged.AllCycles / Build;
    State.counters["saved_over_that_file"] = Saved.AllCounts / Alone;
  }
}

} // namespace

int main(int Count, char **Words) {
  benchmark::Initialize(&Count, Words);
  if (benchmark::ReportUnrecognizedArguments(Count, Words))
    return 2;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  QApplication App(Count, Words);
  QApplication::setOrganizationName("matlens");
  QTemporaryDir Folder;
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope,
                     Folder.path());
  for (auto [Name, Layout] :
       {std::pair("app/open_and_filter", JsonLayout::AsWritten),
        {"app/open_one_line", JsonLayout::OneLine},
        {"app/open_wide_crlf", JsonLayout::WideWithCrLf}})
    benchmark::RegisterBenchmark(Name, openAndFilter, &Folder, Layout)
        ->Arg(1000)
        ->Arg(10'000)
        ->Iterations(3)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  benchmark::RegisterBenchmark("app/project", openProject)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kSecond);
  benchmark::RunSpecifiedBenchmarks();
}
