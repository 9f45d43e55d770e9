// The desktop app on a whole project's report: how soon the window is of use,
// and the longest that it keeps the user waiting. It is a program of its own,
// since the app does not link LLVM.

#include "analyzer/report/Json.h"
#include "gui/view/MainWindow.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QSettings>
#include <QTemporaryDir>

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
  Source.setTargets({"tiles", "amx", "spirv"});
  Source.open({Examples + "narrow_gemm.c", Examples + "quant_layer.c"});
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
  benchmark::RunSpecifiedBenchmarks();
}
